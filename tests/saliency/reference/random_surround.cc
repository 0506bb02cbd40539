#include <cmath>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

namespace fovea::reference {

cv::Mat1d RandomSurround(const FrameWindow& window) {
  cv::Mat3b blurred;
  cv::GaussianBlur(window.current->Bgr(View::k352), blurred, {3, 3}, 3, 3, cv::BORDER_REFLECT);
  Plane squares = Plane::zeros(blurred.size());
  for (const Plane& channel : Lab8(blurred)) {
    Plane integral;
    cv::integral(channel, integral, CV_64F);
    Plane sum = Plane::zeros(channel.size());
    cv::RNG random(2012);  // The same rectangles for each channel.
    const auto draw = [&](int length) {
      const int a = random.uniform(0, length - 1);
      const int b = random.uniform(0, length - 1);
      return cv::Range(std::min(a, b), std::max(a, b) + 1);
    };
    for (int i = 0; i < 1000; ++i) {
      const cv::Range rows = draw(channel.rows);
      const cv::Range columns = draw(channel.cols);
      const double mean = MeanOver(integral, {columns.start, rows.start, columns.size(), rows.size()});
      for (int y = rows.start; y < rows.end; ++y) {
        for (int x = columns.start; x < columns.end; ++x) sum(y, x) += std::abs(channel(y, x) - mean);
      }
    }
    squares += sum.mul(sum);
  }

  // Quantising commutes with the median, which OpenCV offers at this size for bytes alone.
  cv::Mat1b levels;
  Unit(Power(squares, 0.5)).convertTo(levels, CV_8U, 255);
  cv::Mat1b padded;
  cv::copyMakeBorder(levels, padded, 5, 5, 5, 5, cv::BORDER_CONSTANT, 0);
  cv::Mat1b median;
  cv::medianBlur(padded, median, 11);
  return Unit(Plane(median(cv::Rect({5, 5}, levels.size()))));
}

}  // namespace fovea::reference
