// What a program that calls the core library does for each feature: the floor of the other interfaces. Each job runs on
// the calling thread, drops its answers and returns how many there were. Errors throw.
#pragma once

#include <span>
#include <string>

#include "fovea/analyzer.h"
#include "src/store/store.h"

namespace fovea {

using JobArguments = std::span<const std::string>;

inline void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

Store OpenBenchStore(const std::string& state);

// `analyses` names any of gaze, map, classic, faces, balls and points: the model `points` in the state folder.
Analyzer BenchAnalyzer(std::string_view analyses, const std::string& state = "");

int64_t AnalyseFrames(JobArguments input_analyses_state);
int64_t CropFrames(JobArguments clip);
int64_t EncodeFrames(JobArguments clip);
int64_t AnticipateRows(JobArguments table);
int64_t CalibrateHead(JobArguments scene_runs);
int64_t ScoreFrames(JobArguments dataset);
int64_t FitFrames(JobArguments dataset);
int64_t TrainOnRows(JobArguments table_effort);
int64_t TrainOnFaces(JobArguments table);
int64_t ListStoredVersions(JobArguments state_name);
int64_t RepeatStoredVersion(JobArguments state_name_count);

// Prints a line for each kind of small call: its name, and its median milliseconds in the library and through gRPC.
int64_t TimeSmallCalls(JobArguments address_state_clip);

}  // namespace fovea
