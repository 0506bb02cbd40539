// Guo 2008: what is left of colour, intensity and motion when their joint spectrum keeps only its phase.
#include <array>
#include <cmath>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "src/saliency/classic/classic.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

const cv::Size kGrid(85, 64);

struct PqftFilters {
  explicit PqftFilters(cv::Size view) : shrink(SeparableFilter::Resizing(view, kGrid)) {}

  SeparableFilter shrink;
};

struct Colours {
  float Luma(int cell) const { return 0.114F * planes(0, cell) + 0.587F * planes(1, cell) + 0.299F * planes(2, cell); }

  Map planes;  // A row each for blue, green and red, up to 255.
};

Colours Shrink(const Frame& frame, Scratch& scratch) {
  const cv::Mat3b& bgr = frame.Bgr(View::k352);
  const auto filters = CachedForSize<PqftFilters>(bgr.size());
  const Map planes = scratch.Take(3, kGrid.area());
  Scratch inner;
  const Map full = inner.Take(bgr.size());
  for (int channel = 0; channel < 3; ++channel) {
    WidenChannel(bgr, channel, full);
    filters->shrink.Apply(full, planes.row(channel).reshape(1, kGrid.height));
  }
  return {planes};
}

// A picture of quaternions, as two pictures of complex numbers with interleaved real and imaginary parts.
using Quaternions = std::array<Map, 2>;

void FillQuaternions(const Colours& now, const Colours& before, Quaternions& picture) {
  using std::numbers::inv_sqrt3_v, std::numbers::sqrt2_v;
  float* __restrict first = picture[0][0];
  float* __restrict second = picture[1][0];
  for (int i = 0, cells = kGrid.area(); i < cells; ++i, first += 2, second += 2) {
    const float b = now.planes(0, i);
    const float g = now.planes(1, i);
    const float r = now.planes(2, i);
    const float intensity = (r + g + b) / 3;
    const float red_green = 1.5F * (r - g);
    const float blue_yellow = b - (r + g) / 2 - std::max(std::min(r, g) - b, 0.F);
    first[0] = std::abs(now.Luma(i) - before.Luma(i));
    first[1] = (red_green + blue_yellow + intensity) * inv_sqrt3_v<float>;
    second[0] = (red_green - blue_yellow) * (1 / sqrt2_v<float>);
    second[1] = (red_green + blue_yellow - 2 * intensity) * (inv_sqrt3_v<float> / sqrt2_v<float>);
  }
}

void Transform(Quaternions& picture, int flags) {
  for (Map& half : picture) {
    cv::Mat complex = half.cv::Mat::reshape(2);
    cv::dft(complex, complex, flags);
  }
}

void SquareMagnitudes(const Quaternions& picture, Map squares) {
  const float* first = picture[0][0];
  const float* second = picture[1][0];
  for (float& square : Cells(squares)) {
    square = first[0] * first[0] + first[1] * first[1] + second[0] * second[0] + second[1] * second[1];
    first += 2;
    second += 2;
  }
}

void KeepPhase(Quaternions& spectrum) {
  constexpr float kRoundingPower = 0.02F;  // Weaker bins hold the rounding errors of a flat picture.
  Scratch scratch;
  Map gains = scratch.Take(kGrid);
  SquareMagnitudes(spectrum, gains);
  for (float& gain : Cells(gains)) gain = gain > kRoundingPower ? 1 / std::sqrt(gain) : 0;
  for (Map& half : spectrum) {
    float* bin = half[0];
    for (const float gain : Cells(gains)) {
      *bin++ *= gain;
      *bin++ *= gain;
    }
  }
}

// Each cell's share of a disk of radius 3.
Map Disk() {
  constexpr int kFine = 33;
  cv::Mat1b fine = cv::Mat1b::zeros(7 * kFine, 7 * kFine);
  cv::circle(fine, cv::Point(fine.size() / 2), 3 * kFine, 1, cv::FILLED);
  return Resample(Map(fine), {7, 7});
}

}  // namespace

Map Pqft(const FrameWindow& window) {
  static const Map disk = Disk();
  Scratch scratch;
  const Colours now = Shrink(*window.current, scratch);
  const Colours before = window.earlier.size() > 1 ? Shrink(*window.earlier[1], scratch) : now;
  Quaternions picture = {scratch.Take(kGrid.height, 2 * kGrid.width), scratch.Take(kGrid.height, 2 * kGrid.width)};
  FillQuaternions(now, before, picture);
  Transform(picture, 0);
  KeepPhase(picture);
  Transform(picture, cv::DFT_INVERSE);

  const Map energy = scratch.Take(kGrid);
  SquareMagnitudes(picture, energy);
  cv::rectangle(energy, cv::Rect({}, kGrid), 0);  // The transform wraps around, which makes an edge of the border.
  Map saliency;
  cv::filter2D(energy, saliency, CV_32F, disk, {-1, -1}, 0, cv::BORDER_CONSTANT);
  StretchToUnit(saliency);
  return saliency;
}

}  // namespace fovea::saliency
