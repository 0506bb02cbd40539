// What CropFile(), EncodeFile() and ReframeFile() have in common.
#pragma once

#include "fovea/analyzer.h"

namespace fovea {

class SaliencySource;

struct JobProgress {
  std::string_view stage;       // For a person, such as "analysing", "measuring" or "encoding".
  Timestamp time{};             // The time of the frame that the stage has reached.
  std::optional<double> share;  // How much of the stage is done, from 0 to 1. Unset if the length is unknown.
};

struct JobOptions {
  // The models, the faces' settings and the threads, which here include decoding and encoding. The job chooses the
  // analyses itself.
  AnalyzerOptions analyzer;
  // Its `should_stop` cancels the job, and may be polled from any thread. Its `threads` is ignored.
  ReaderOptions reading;
  double reconnect_seconds = 60;                        // How long to try to reconnect to a live input.
  std::function<void(const JobProgress&)> on_progress;  // Runs on the calling thread, for each frame of each stage.
  std::function<void(const std::string&)> on_outage;    // Gets a line when a live input drops or returns. Any thread.
  std::shared_ptr<const SaliencySource> source;         // Replaces the analyzer. The command line puts a server here.
};

}  // namespace fovea
