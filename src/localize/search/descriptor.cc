// The derivatives of a Gaussian up to some order span the same space as its products with Laguerre polynomials and
// circular harmonics. In that form they are orthogonal, and steering is a multiplication by a complex number.
#include <cmath>

#include <opencv2/core.hpp>

#include "src/localize/search/keypoints.h"

namespace fovea::localize {
namespace {

// How many radial profiles each harmonic has. Harmonic 0 gives one number a profile, the others two.
constexpr std::array kProfiles = {4, 4, 3, 3, 2, 2};
constexpr int kTaps = 112;

struct FilterBank {
  Grid taps;
  cv::Mat1f filters;  // A row each.
};

Grid DiscOfTaps() {
  constexpr int kSide = 12;
  const Grid square = Grid::Square(kSide);
  Grid disc;
  for (size_t i = 0; i < square.x.size(); ++i) {
    if (std::hypot(square.x[i], square.y[i]) > kSide / 2.0) continue;
    disc.x.push_back(square.x[i] * 2 * kDescriptorRadius / kSide);
    disc.y.push_back(square.y[i] * 2 * kDescriptorRadius / kSide);
  }
  return disc;
}

cv::Mat1f Harmonic(const Grid& taps, int harmonic, int profile, double phase) {
  constexpr double kWidth = 2.8;  // Pixels. The highest order then just fills kDescriptorRadius.
  cv::Mat1f filter(1, kTaps);
  for (int i = 0; i < kTaps; ++i) {
    const double radius = std::hypot(taps.x[i], taps.y[i]) / kWidth;
    filter(i) = static_cast<float>(
        std::pow(radius, harmonic) * std::assoc_laguerre(profile, harmonic, radius * radius) *
        std::exp(-radius * radius / 2) * std::cos(harmonic * std::atan2(taps.y[i], taps.x[i]) - phase));
  }
  return filter;
}

FilterBank MakeFilterBank() {
  // Pictures have less energy in the higher orders, which would otherwise hardly count.
  constexpr double kWhitening = 0.75;
  FilterBank bank{.taps = DiscOfTaps()};
  for (int harmonic = 0; harmonic < std::ssize(kProfiles); ++harmonic) {
    for (int profile = 0; profile < kProfiles[harmonic]; ++profile) {
      for (int part = 0; part < (harmonic == 0 ? 1 : 2); ++part) {
        cv::Mat1f filter = Harmonic(bank.taps, harmonic, profile, part * CV_PI / 2);
        filter -= cv::mean(filter);
        filter *= std::pow(2 * profile + harmonic + 1, kWhitening) / cv::norm(filter);
        bank.filters.push_back(filter);
      }
    }
  }
  return bank;
}

}  // namespace

OrientedDescriptor Describe(const cv::Mat1f& smooth, cv::Point2f centre) {
  static const FilterBank bank = MakeFilterBank();
  std::array<float, kTaps> taps;
  SampleAt(smooth, Pose{centre}.matrix(), bank.taps.points(), taps.data());
  std::array<float, kDescriptorLength> responses;
  DotRows(bank.filters[0], kDescriptorLength, taps, responses.data());

  // A blob has no gradient at its very centre; subtracting the second profile widens the first derivative.
  constexpr float kWidening = 0.5F;
  const float* first = &responses[kProfiles[0]];
  const cv::Point2f slope(first[0] - kWidening * first[2], first[1] - kWidening * first[3]);
  const float steepness = std::sqrt(slope.dot(slope));
  OrientedDescriptor oriented{.direction = steepness > 0 ? slope / steepness : cv::Point2f(1, 0)};

  cv::Point2f turn(1, 0);
  float* pair = &responses[kProfiles[0]];
  for (size_t harmonic = 1; harmonic < kProfiles.size(); ++harmonic) {
    turn = Rotation(oriented.direction) * turn;
    for (int profile = 0; profile < kProfiles[harmonic]; ++profile, pair += 2) {
      const cv::Point2f response(pair[0], pair[1]);
      pair[0] = turn.dot(response);
      pair[1] = turn.x * response.y - turn.y * response.x;
    }
  }
  float energy = 1e-6F;
#pragma omp simd reduction(+ : energy)
  for (int i = 0; i < kDescriptorLength; ++i) energy += responses[i] * responses[i];
  const float gain = kDescriptorNorm / std::sqrt(energy);
  for (int i = 0; i < kDescriptorLength; ++i) oriented.descriptor[i] = static_cast<int16_t>(gain * responses[i]);
  return oriented;
}

}  // namespace fovea::localize
