#include "src/saliency/classic/gabor.h"

#include <cmath>
#include <numbers>

#include <opencv2/core.hpp>

#include "src/saliency/kernels/planes.h"

namespace fovea::saliency {
namespace {

constexpr int kPhases = 2;

// A row of taps for each term.
struct Terms {
  Map down;
  Map across;
};

Terms StrongestTerms(int orientation, int phase) {
  constexpr int kRadius = GaborPair::kRadius;
  constexpr double kWeakestTerm = 0.1;  // Relative to the strongest.
  const double cosine = std::cos(orientation * std::numbers::pi / 4);
  const double sine = std::sin(orientation * std::numbers::pi / 4);
  cv::Mat1d kernel(2 * kRadius + 1, 2 * kRadius + 1);
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      const double across_bars = y * cosine - x * sine;
      const double along_bars = y * sine + x * cosine;
      kernel(y + kRadius, x + kRadius) = std::cos(2 * across_bars + phase * std::numbers::pi / 2) *
                                         std::exp(-across_bars * across_bars / 8 - along_bars * along_bars / 32);
    }
  }
  kernel -= cv::mean(kernel);
  const cv::SVD svd(kernel / cv::norm(kernel));
  const cv::Mat1d strengths = svd.w;
  Terms terms;
  for (int i = 0; strengths(i) > kWeakestTerm * strengths(0); ++i) {
    terms.down.push_back(Map(cv::Mat(svd.u.col(i).t() * strengths(i))));
    terms.across.push_back(Map(svd.vt.row(i)));
  }
  constexpr double kWeakestTap = 0.01;
  // Zeros in the tails make the filters shorter, and so faster.
  for (const Map& side : {terms.down, terms.across}) {
    for (int i = 0; i < side.rows; ++i) {
      Map taps = side.row(i);
      taps.setTo(0, cv::abs(taps) < kWeakestTap * cv::norm(taps, cv::NORM_INF));
    }
  }
  return terms;
}

const Terms& TermsOf(int orientation, int phase) {
  static const auto all = [] {
    std::array<Terms, size_t{GaborPair::kOrientations} * kPhases> terms;
    for (int i = 0; i < std::ssize(terms); ++i) terms[i] = StrongestTerms(i / kPhases, i % kPhases);
    return terms;
  }();
  return all[orientation * kPhases + phase];
}

}  // namespace

GaborPair::GaborPair(cv::Size size, int orientation) {
  for (int phase = 0; phase < kPhases; ++phase) {
    const Terms& terms = TermsOf(orientation, phase);
    const int count = terms.down.rows;
    std::vector<AxisFilter> across;
    AxisWeights down(size.height, size.height * count);
    for (int i = 0; i < count; ++i) {
      across.emplace_back(Correlate(std::span(terms.across[i], terms.across.cols), size.width, Edge::kReplicate),
                          Axis::kHorizontal);
      AxisWeights term = Correlate(std::span(terms.down[i], terms.down.cols), size.height, Edge::kReplicate);
      for (int cell = 0; const float weight : Cells(term)) down[0][cell++ * count + i] = weight;
    }
    filters_.push_back({std::move(across), AxisFilter(down, Axis::kVertical)});
  }
}

void GaborPair::Apply(const Map& input, Map output) const {
  Scratch scratch;
  const std::array responses = {output, scratch.Take(input.size())};
  for (int phase = 0; phase < kPhases; ++phase) {
    const Filter& filter = filters_[phase];
    const int count = static_cast<int>(filter.across.size());
    const Map terms = scratch.Take(input.rows, input.cols * count);
    for (int i = 0; i < count; ++i) filter.across[i].Apply(input, terms.colRange(i * input.cols, (i + 1) * input.cols));
    filter.down.Apply(terms.reshape(1, input.rows * count), responses[phase]);
  }
  const float* odd = responses[1][0];
  for (float& value : Cells(output)) value = std::abs(value) + std::abs(*odd++);
}

}  // namespace fovea::saliency
