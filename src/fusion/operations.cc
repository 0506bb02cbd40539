#include "src/fusion/operations.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

namespace fovea::fusion {

Map LogOf(const Map& map, double offset, cv::Size size) {
  Map result;
  cv::add(Resample(map, size), offset, result);
  cv::log(result, result);
  return result;
}

Map BlurTaps(double blur, cv::Size size) {
  const double sigma = blur * std::max(size.width, size.height);
  if (sigma < 0.1) return Map::ones(1, 1);  // The other taps would round to 0.
  return cv::getGaussianKernel(2 * cvCeil(3.5 * sigma) + 1, sigma, CV_32F);
}

void Filter(const Map& map, const Map& taps_across, const Map& taps_down, Map& result) {
  cv::sepFilter2D(map, result, CV_32F, taps_across, taps_down, {-1, -1}, 0, cv::BORDER_REFLECT);
}

void Exponentiate(double sharpening, Map& logs) {
  double peak = 0;
  cv::minMaxIdx(logs, nullptr, &peak);
  logs.convertTo(logs, CV_32F, sharpening, -sharpening * peak);
  cv::exp(logs, logs);
}

Map MixWithUniform(const Map& density, double floor) {
  Map result;
  density.convertTo(result, CV_32F, 1 - floor, floor / density.size().area());
  return result;
}

Map SigmasFromCenter(int cells, double shift, double sigma) {
  Map sigmas(1, cells);
  for (int i = 0; i < cells; ++i) sigmas(i) = static_cast<float>(((i + 0.5) / cells - 0.5 - shift) / sigma);
  return sigmas;
}

Map CenterWeights(const Fusion::Center& center, cv::Size size) {
  const auto bell = [](Map sigmas) {
    cv::exp(sigmas.mul(sigmas, -0.5), sigmas);
    return sigmas;
  };
  const Map across = bell(SigmasFromCenter(size.width, center.shift.x, center.sigma.x));
  const Map down = bell(SigmasFromCenter(size.height, center.shift.y, center.sigma.y));
  Map weights(size);
  for (int y = 0; y < size.height; ++y) across.convertTo(weights.row(y), CV_32F, down(y));
  return weights;
}

}  // namespace fovea::fusion
