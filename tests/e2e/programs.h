// The real programs, and their results as a user's script would read them.
#pragma once

#include <regex>

#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>
#include <opencv2/core.hpp>

#include "fovea/v1/gaze_service.pb.h"
#include "tests/support/eventually.h"
#include "tests/support/footage.h"
#include "tests/support/process.h"
#include "tests/support/status_matchers.h"

namespace fovea {

using testing::HasSubstr;
using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Words Lines(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

inline Words FoveaCommand(const Words& arguments) { return Words{FOVEA_BIN_DIR "/fovea"} + arguments; }

inline Outcome Fovea(const Words& arguments, const std::string& input_file = "/dev/null") {
  return RunProgram(FoveaCommand(arguments), input_file);
}

class ServerProcess : public Process {
 public:
  explicit ServerProcess(const Words& flags = {})
      : Process(Words{FOVEA_BIN_DIR "/fovea-server", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"} +
                flags) {
    EXPECT_TRUE(Eventually([this] { return !address().empty(); })) << ErrSoFar();
  }

  std::string address() const { return Logged("listening on (\\S+)"); }
  std::string Metrics() const { return RunProgram({"curl", "-s", "--noproxy", "*", Logged("metrics on (\\S+)")}).out; }
  bool Shows(const std::string& metric) const {
    return Eventually([&] { return Metrics().find(metric) != std::string::npos; });
  }

  bool HasPredicted() const {
    return Eventually(
        [&] { return Metrics().find("fovea_frames_total{rpc=\"GazeService/Predict\"} 0") == std::string::npos; });
  }

 private:
  std::string Logged(const std::string& pattern) const {
    const std::string log = ErrSoFar();
    std::smatch match;
    return std::regex_search(log, match, std::regex(pattern)) ? match.str(1) : "";
  }
};

inline std::vector<v1::Prediction> ReadPredictions(const std::string& file) {
  std::vector<v1::Prediction> predictions;
  for (const std::string& line : Lines(ReadFile(file))) {
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &predictions.emplace_back()).ok()) << line;
  }
  return predictions;
}

// By the format's own rules, not with fovea's code.
inline std::vector<cv::Mat1f> ReadMaps(const std::string& file) {
  std::string bytes = ReadFile(file);
  const std::string header = bytes.substr(0, bytes.find("}"));
  std::smatch shape;
  if (!bytes.starts_with("\x93NUMPY") ||
      !std::regex_search(header, shape,
                         std::regex(R"('<f4', 'fortran_order': False, 'shape': \((\d+), (\d+), (\d+)\))"))) {
    ADD_FAILURE() << file << " is no array of maps";
    return {};
  }
  size_t offset = 10 + static_cast<uint8_t>(bytes[8]) + 256 * static_cast<uint8_t>(bytes[9]);
  const cv::Size size(std::stoi(shape[3]), std::stoi(shape[2]));
  std::vector<cv::Mat1f> maps;
  for (; offset + sizeof(float) * size.area() <= bytes.size(); offset += sizeof(float) * size.area()) {
    maps.emplace_back(cv::Mat(size, CV_32F, &bytes[offset]).clone());
  }
  EXPECT_EQ(offset, bytes.size());
  EXPECT_EQ(maps.size(), std::stoul(shape[1]));
  return maps;
}

inline std::string ShortClip(const std::string& file, int frames = 6, const Words& options = {}) {
  Ffmpeg(Words{"-i", SamplePath("realshort.mp4"), "-frames:v", std::to_string(frames)} + options +
         Words{"file:" + file});
  return file;
}

}  // namespace fovea
