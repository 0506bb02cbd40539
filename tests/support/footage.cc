#include "tests/support/footage.h"

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "tests/support/process.h"

namespace fovea {

std::string SamplePath(std::string_view name) { return std::filesystem::path(FOVEA_SAMPLE_DIR) / name; }

std::vector<cv::Mat3b> DecodeWithFfmpeg(const std::string& path, cv::Size size, int count, int step) {
  const std::string filters = fmt::format("select='not(mod(n,{}))',scale={}:{}:flags=area+accurate_rnd+full_chroma_int",
                                          step, size.width, size.height);
  std::string bytes = Ffmpeg({"-i", path, "-vf", filters, "-fps_mode", "passthrough", "-frames:v",
                              std::to_string(count), "-pix_fmt", "bgr24", "-f", "rawvideo", "-"});
  const size_t frame_bytes = size_t{3} * size.area();
  std::vector<cv::Mat3b> frames;
  for (size_t start = 0; start + frame_bytes <= bytes.size(); start += frame_bytes) {
    frames.emplace_back(cv::Mat(size, CV_8UC3, &bytes[start]).clone());
  }
  return frames;
}

double Correlation(const cv::Mat& a, const cv::Mat& b) {
  const auto centred = [](const cv::Mat& values) {
    cv::Mat result;
    values.convertTo(result, CV_64F, 1, -cv::mean(values)[0]);
    return result;
  };
  const cv::Mat x = centred(a);
  const cv::Mat y = centred(b);
  return x.dot(y) / (cv::norm(x) * cv::norm(y));
}

}  // namespace fovea
