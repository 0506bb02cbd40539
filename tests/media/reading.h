// What the tests of reading and writing media have in common.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "fovea/frame/render.h"
#include "fovea/media/reader.h"
#include "tests/support/footage.h"
#include "tests/support/media_kinds.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace fovea {

struct Reading {
  MediaInfo info;
  std::vector<TimedPicture> frames;
  absl::Status status;  // Of opening, or of the last call.

  std::vector<double> Times() const {
    std::vector<double> times;
    for (const TimedPicture& frame : frames) times.push_back(Seconds(frame.time));
    return times;
  }
};

inline Reading ReadAll(const std::string& input, const ReaderOptions& options = {}) {
  const auto reader = MediaReader::Open(input, options);
  if (!reader.ok()) return {.status = reader.status()};
  Reading reading = {.info = (*reader)->info()};
  for (;;) {
    const absl::StatusOr<std::optional<TimedPicture>> next = (*reader)->Next();
    reading.status = next.status();
    if (!next.ok() || !*next) return reading;
    reading.frames.push_back(**next);
  }
}

// A named pipe that another process fills with a file's bytes.
class Pipe {
 public:
  explicit Pipe(const std::string& file) {
    mkfifo(path().c_str(), 0600);
    writer_.emplace(std::vector<std::string>{"dd", "if=" + file, "of=" + path(), "bs=4k"});
  }
  std::string path() const { return folder_ / "pipe"; }

 private:
  ScratchFolder folder_;
  std::optional<Process> writer_;
};

inline double MeanDifference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total() * a.channels());
}

inline cv::Mat3b Thumbnail(const Picture& picture) { return Render(picture, {64, 36}); }

// ffprobe's values for entries such as "stream=width,height", in its own order.
inline std::vector<std::string> Probe(const std::string& file, const std::string& streams, const std::string& entries) {
  std::istringstream lines(RunProgram({"ffprobe", "-v", "error", "-select_streams", streams, "-show_entries", entries,
                                       "-of", "default=noprint_wrappers=1:nokey=1", file})
                               .out);
  std::vector<std::string> values;
  for (std::string line; std::getline(lines, line);) values.push_back(line);
  return values;
}

inline std::vector<double> ProbeTimes(const std::string& file) {
  std::vector<double> times;
  for (const std::string& time : Probe(file, "v", "frame=pts_time")) times.push_back(std::stod(time));
  return times;
}

inline auto TimesNear(const std::vector<double>& expected, double seconds) {
  return testing::Pointwise(testing::DoubleNear(seconds), expected);
}

}  // namespace fovea
