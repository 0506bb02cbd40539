// Naming results so that none is lost. A result replaces only one of the same source and shape, and a partial one
// never a whole one. Otherwise its stem gets "-2", "-3" and so on.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "client/cli/console.h"
#include "client/cli/input/inputs.h"
#include "client/cli/results/output_layout.h"
#include "client/cli/results/result_index.h"
#include "fovea/reframe.h"

namespace fovea {

// Whether `stem` is `wanted`, or that with a number.
bool IsNumberedFrom(const std::string& wanted, const std::string& stem);

// What to call the results of a source that was read to its end, or not.
ResultKind KindOfResult(const Source& source, bool live, bool read_to_end);

class ResultFolder;

// The results of one source, which share a stem.
class ResultSet {
 public:
  ResultSet(const ResultSet&) = delete;
  ResultSet& operator=(const ResultSet&) = delete;
  ~ResultSet();  // Tells the user of unfinished files that a stream leaves.

  // Where to create a result. Its name may yet change, if another command takes it meanwhile.
  std::filesystem::path PathOf(const std::string& suffix) const;

  // Commits each file that it can, also after an error. Partial results that would replace whole ones get their
  // UnfinishedPath() instead; a stream's stay there, uncommitted.
  absl::Status Keep(ResultKind kind, const std::vector<PendingResult>& files);

  // The paths that Keep() has given.
  const std::vector<std::string>& kept() const { return kept_; }

 private:
  friend class ResultFolder;
  ResultSet(ResultFolder& folder, const Source& source, std::string stem, bool grows)
      : folder_(folder), source_(source), stem_(std::move(stem)), grows_(grows) {}

  absl::Status LockStem(ResultKind kind);

  ResultFolder& folder_;
  const Source& source_;
  std::string stem_;
  const bool grows_;
  std::unique_ptr<StemLock> lock_;
  std::vector<std::string> kept_;
};

// The folder of one command's results. Thread-safe, and other commands may write there at the same time.
class ResultFolder {
 public:
  // Makes the folder, and assigns a stem to each source. `sources` must outlive the result. If the user has named a
  // file, it fails unless there is one source, whose result may take that name.
  static absl::StatusOr<std::unique_ptr<ResultFolder>> Open(OutputLayout layout, const std::vector<Source>& sources,
                                                            Console& console);

  const OutputLayout& layout() const { return layout_; }

  // `source` is one of `sources`. Files that `grow` are written under their UnfinishedPath(), so their stem is locked
  // from the start.
  absl::StatusOr<std::unique_ptr<ResultSet>> Start(const Source& source, bool grow = false);

 private:
  friend class ResultSet;
  ResultFolder(OutputLayout layout, Console& console);

  void AssignStems(const std::vector<Source>& sources);
  std::string WantedStem(const Source& source) const;
  std::string NextStem(const Source& source);
  std::string Ending(const std::string& suffix) const;
  std::string ShapeHash(const std::string& suffix) const;
  bool MayTake(const std::string& stem, const Source& source, ResultKind kind, bool grows) const;
  bool HasWholeResult(const std::string& stem) const;

  const OutputLayout layout_;
  const std::filesystem::path resolved_folder_;
  Console& console_;
  std::unordered_set<std::string> source_files_;
  std::unordered_map<const Source*, std::string> assigned_stems_;

  std::mutex mutex_;  // Guards the rest. Stems are in lower case here, since some file systems compare them so.
  ResultIndex index_;
  std::unordered_set<std::string> stems_in_use_;
  std::unordered_map<std::string, int> last_numbers_;
};

}  // namespace fovea
