// The hidden file in which a folder of results notes what each was made from.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

inline constexpr const char* kResultIndexName = ".fovea-results";

enum class ResultKind {
  kWhole,
  kPartial,    // Its source was damaged, or was not read to the end.
  kRecording,  // Its source cannot be read again.
};

struct ResultRecord {
  std::string stem;
  std::string suffix;
  std::string source_hash;
  std::string shape_hash;
  ResultKind kind = ResultKind::kWhole;
  std::string fingerprint;  // Of the file, to tell it from another that has taken its name.

  bool operator==(const ResultRecord&) const = default;
};

// Keeps all other commands and threads from writing under one stem. It ends with its process, however that ends.
class StemLock {
 public:
  explicit StemLock(int descriptor) : descriptor_(descriptor) {}
  StemLock(const StemLock&) = delete;
  StemLock& operator=(const StemLock&) = delete;
  ~StemLock();

 private:
  friend class ResultIndex;
  const int descriptor_;
};

// The file has a line for each record, and only grows. A lost line costs no result, since a file without a record is
// never replaced. Commands may share the file, but threads not the object.
class ResultIndex {
 public:
  explicit ResultIndex(std::filesystem::path folder);

  // The records of this stem, in any letter case, whose files are still there as they were written.
  std::vector<ResultRecord> RecordsOf(const std::string& stem) const;

  // Whether a file of the folder is a result, under any stem and suffix.
  bool Holds(const std::string& name) const;

  // The stems under which results of this source were written.
  std::vector<std::string> StemsOf(const std::string& source_hash) const;

  // Null if another holds it. Otherwise the stem's records are up to date, and stay so.
  absl::StatusOr<std::unique_ptr<StemLock>> TryLock(const std::string& stem);

  // Records a file that has just been written under the lock. It takes the fingerprint itself.
  absl::Status Add(ResultRecord record, const StemLock& lock);

 private:
  void ReadNewLines();

  const std::filesystem::path folder_;
  const std::filesystem::path path_;
  int64_t bytes_read_ = 0;
  std::unordered_map<std::string, std::vector<ResultRecord>> records_;  // By the stem in lower case.
  std::unordered_map<std::string, std::vector<std::string>> stems_;     // By the source's hash.
};

// 32 hexadecimal digits.
std::string ShortHash(std::string_view bytes);

}  // namespace fovea
