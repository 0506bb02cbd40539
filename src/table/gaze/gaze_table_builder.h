#pragma once

#include <cmath>
#include <map>
#include <set>

#include "src/table/gaze/gaze_clock.h"
#include "src/table/gaze/gaze_position.h"
#include "src/table/gaze/onsets.h"

namespace fovea {

// Builds a GazeTable from a reader's rows, one by one.
class GazeTableBuilder {
 public:
  // Keeps the references.
  GazeTableBuilder(std::string file, TableReader& table, GazeColumns columns, const GazeFormat& format,
                   ObserverNumbers& observers);

  void AddRow();  // The reader's current one.
  GazeTable Finish() &&;

 private:
  enum class Alignment { kNone, kColumn, kMessage, kStimulusEvents, kFirstRow };

  // A fixation that the next rows may name again.
  struct OpenFixation {
    std::string id;
    const StimulusGaze* stimulus = nullptr;
    size_t row = 0;
  };

  // One observer's recording, or one trial of it where the table numbers them.
  struct Recording {
    int observer = 0;
    OnsetTracker onsets;
    bool in_message = false;  // The previous row had the onset message too.
    std::string announced;    // The file that the latest message named.
    OpenFixation fixation;
  };

  Alignment ChooseAlignment() const;
  Recording& CurrentRecording();
  StimulusGaze& Stimulus(std::string_view name);
  std::string_view StimulusName(Recording& recording) const;
  std::string_view MessageText() const;
  void DetectStimulusColumn();
  bool IsGazeRow() const;
  void FollowOnsets(Recording& recording, std::string_view stimulus, double time) const;
  double Onset(Recording& recording, std::string_view name, StimulusGaze& stimulus);
  void Keep(const GazeRow& row, Recording& recording, StimulusGaze& stimulus);
  void CheckOnsets();

  const std::string file_;
  TableReader& table_;
  const GazeColumns columns_;
  const GazeFormat& format_;
  const Alignment alignment_;
  ObserverNumbers& observers_;
  RowClock clock_;
  std::map<std::string, Recording> recordings_;
  std::set<int> observers_seen_;
  std::optional<std::vector<std::pair<Column, std::string>>> first_file_names_;
  std::string key_;
  GazeTable gaze_;
};

}  // namespace fovea
