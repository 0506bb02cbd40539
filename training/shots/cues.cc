// Writes what the shot network would be given for each frame of a film, so that it trains on exactly that. It reads
// films from standard input, each as three int32 (frames, rows, columns), the frames' times as doubles, and their BGR.
#include <cstdio>

#include <opencv2/core/utility.hpp>

#include "src/motion/shot_cues.h"

int main() {
  cv::setNumThreads(1);
  std::array<int32_t, 3> shape{};
  while (std::fread(shape.data(), sizeof(shape), 1, stdin) == 1) {
    std::vector<double> times(shape[0]);
    if (std::fread(times.data(), sizeof(double), times.size(), stdin) != times.size()) return 1;
    fovea::shots::CueMeter meter;
    cv::Mat3b view(shape[1], shape[2]);
    for (const double seconds : times) {
      if (std::fread(view.data, view.elemSize(), view.total(), stdin) != view.total()) return 1;
      const fovea::shots::Cues cues = meter.Measure(view, seconds);
      if (std::fwrite(&cues, sizeof(cues), 1, stdout) != 1) return 1;
    }
  }
  return 0;
}
