#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

#include "src/frame/pixel_ops.h"

namespace fovea {
namespace {

constexpr double kReferenceWhiteNits = 203;
constexpr double kLevelsPerWhite = 8192;  // Linear light is held in 16 bits, which reach eight times white.

// The curves of BT.2100, from a signal in [0, 1] to cd/m2.
double PqNits(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  return 10000 * std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

double HlgNits(double signal) {
  const double scene =
      signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000 * std::pow(scene, 1.2);  // On the nominal display.
}

cv::Mat LinearLevels(double (*nits)(double)) {
  cv::Mat1w table(1, 256);
  for (int code = 0; code < table.cols; ++code) {
    table(code) = cv::saturate_cast<uint16_t>(nits(code / 255.0) / kReferenceWhiteNits * kLevelsPerWhite);
  }
  return table;
}

std::vector<uint8_t> SdrCodes() {
  constexpr double kKnee = 0.5;
  std::vector<uint8_t> table(1 << 16);
  for (size_t level = 0; level < table.size(); ++level) {
    const double light = static_cast<double>(level) / kLevelsPerWhite;
    const double over = (light - kKnee) / (1 - kKnee);
    const double shown = over <= 0 ? light : kKnee + (1 - kKnee) * over / (1 + over);
    table[level] = cv::saturate_cast<uint8_t>(255 * std::pow(shown, 1 / 2.4));
  }
  return table;
}

}  // namespace

void ToneMap(Transfer transfer, cv::Mat3b& bgr) {
  static const cv::Mat pq_levels = LinearLevels(PqNits);
  static const cv::Mat hlg_levels = LinearLevels(HlgNits);
  static const std::vector<uint8_t> sdr_codes = SdrCodes();
  const cv::Matx33f bt2020_to_bt709(1.1187F, -0.1006F, -0.0182F,  // BT.2407, in the order B, G, R.
                                    -0.0083F, 1.1329F, -0.1246F,  //
                                    -0.0728F, -0.5876F, 1.6605F);
  cv::Mat wide;
  cv::Mat narrow;
  for (int y = 0; y < bgr.rows; ++y) {  // Row by row, to stay in the cache.
    cv::LUT(bgr.row(y), transfer == Transfer::kPq ? pq_levels : hlg_levels, wide);
    cv::transform(wide, narrow, bt2020_to_bt709);
    const auto* levels = narrow.ptr<uint16_t>();
    std::transform(levels, levels + ptrdiff_t{3} * bgr.cols, bgr.ptr<uint8_t>(y),
                   [codes = sdr_codes.data()](uint16_t level) { return codes[level]; });
  }
}

}  // namespace fovea
