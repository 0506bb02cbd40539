#include "src/saliency/classic/patch_search.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <opencv2/core.hpp>

#include "src/saliency/kernels/planes.h"

namespace fovea::saliency {
namespace {

// The full model averages the 64 nearest of all candidates; this one, the 2 nearest of one candidate in this many.
constexpr int kSubsampling = 48;
constexpr double kPositionWeight = 3;
constexpr double kSmallestFactor = 0.2;

// Evenly spaced, from the first centre at which a patch fits to the last.
std::vector<int> QueryCentres(int length, int radius, double stride) {
  const int span = length - 1 - 2 * radius;
  const int steps = cvCeil(span / stride);
  std::vector<int> centres;
  for (int i = 0; i <= steps; ++i) centres.push_back(radius + (i * span + steps / 2) / steps);
  return centres;
}

// Linear between the centres, and 0 outside them.
AxisWeights Interpolation(const std::vector<int>& centres, int length) {
  AxisWeights weights = AxisWeights::zeros(length, static_cast<int>(centres.size()));
  for (int i = 0; i + 1 < weights.cols; ++i) {
    for (int at = centres[i]; at <= centres[i + 1]; ++at) {
      weights(at, i + 1) = static_cast<float>(at - centres[i]) / static_cast<float>(centres[i + 1] - centres[i]);
      weights(at, i) = 1 - weights(at, i + 1);
    }
  }
  return weights;
}

// Rows that depend on those before become zeros.
void Orthonormalize(Map rows) {
  const auto dot = [&](const float* a, const float* b) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < rows.cols; ++k) sum += a[k] * b[k];
    return sum;
  };
  for (int i = 0; i < rows.rows; ++i) {
    float* row = rows[i];
    const float before = dot(row, row);
    for (int j = 0; j < i; ++j) {
      const float overlap = dot(row, rows[j]);
      for (int k = 0; k < rows.cols; ++k) row[k] -= overlap * rows(j, k);
    }
    const float left = dot(row, row);
    const float gain = left > 1e-9F * before + 1e-20F ? 1 / std::sqrt(left) : 0;
    for (int k = 0; k < rows.cols; ++k) row[k] *= gain;
  }
}

// Nearly the principal axes of the columns, by subspace iteration from a fixed start.
void FindBasis(const Map& patches, Map basis) {
  constexpr int kRounds = 2;
  Scratch scratch;
  const Map turned = scratch.Take(patches.cols, patches.rows);
  cv::transpose(patches, turned);
  Map components = scratch.Take(basis.rows, patches.cols);
  cv::RNG(1).fill(components, cv::RNG::UNIFORM, -1, 1);
  for (int round = 0; round < kRounds; ++round) {
    if (round > 0) Multiply(basis, patches, components);
    Multiply(components, turned, basis);
    Orthonormalize(basis);
  }
}

// Fills the components and norms of `fields`.
void Describe(const Map& patches, const Map& basis, Map fields) {
  // What the components miss is mostly noise, which adds to a patch's distance from any other.
  constexpr float kResidualShare = 0.8F;
  Multiply(basis, patches, fields.rowRange(0, kPatchComponents));
  Scratch scratch;
  Map whole = scratch.Take(1, patches.cols);
  SumSquaresOfColumns(Reading(patches), patches.rows, patches.cols, whole[0]);
  float* norms = fields[kPatchNorm];
  SumSquaresOfColumns(Reading(fields), kPatchComponents, patches.cols, norms);
  for (int i = 0; i < patches.cols; ++i) norms[i] += kResidualShare * (whole[0][i] - norms[i]);
}

}  // namespace

cv::Size ScaledSize(cv::Size size, double factor) {
  constexpr double kRounding = 1e-9;
  return {cvCeil(size.width * factor - kRounding), cvCeil(size.height * factor - kRounding)};
}

PatchSearch::PatchSearch(cv::Size size, Scale scale, cv::Size grid) : radius_(scale.patch_radius) {
  const cv::Size scaled = ScaledSize(size, scale.factor);
  const double long_side = std::max(scaled.width, scaled.height);
  for (double factor = 1; factor >= 0.25 && factor * scale.factor >= kSmallestFactor; factor /= 2) {
    const cv::Size before = levels_.empty() ? size : levels_.back().size;
    Level& level = levels_.emplace_back(Level{.size = ScaledSize(scaled, factor)});
    if (level.size != before) level.shrink = SeparableFilter::Resizing(before, level.size);
    level.candidates = DrawCandidates(level.size, long_side * factor);
    candidate_count_ += static_cast<int>(level.candidates.corners.size());
  }

  const std::vector<int> down = QueryCentres(scaled.height, radius_, scale.query_stride);
  const std::vector<int> across = QueryCentres(scaled.width, radius_, scale.query_stride);
  lattice_ = {static_cast<int>(across.size()), static_cast<int>(down.size())};
  for (const int y : down) {
    for (const int x : across) queries_.Add((y - radius_) * scaled.width + x - radius_, cv::Point(x, y), long_side);
  }
  const auto to_grid = [](const std::vector<int>& centres, int length, int full, int cells) {
    return Chain(Chain(Interpolation(centres, length), Resize(length, full)), Resize(full, cells));
  };
  to_grid_.emplace(to_grid(down, scaled.height, size.height, grid.height),
                   to_grid(across, scaled.width, size.width, grid.width));
}

void PatchSearch::Patches::Add(int corner, cv::Point2d position, double unit_length) {
  corners.push_back(corner);
  x.push_back(static_cast<float>(kPositionWeight * (position.x + 1) / unit_length));
  y.push_back(static_cast<float>(kPositionWeight * (position.y + 1) / unit_length));
}

// The picture is cut into tiles, one for each group. Within them, a low-discrepancy sequence (Roberts' R2) replaces
// random draws.
PatchSearch::Patches PatchSearch::DrawCandidates(cv::Size size, double unit_length) const {
  const cv::Size2d room(size.width - 2 * radius_, size.height - 2 * radius_);
  const double groups = room.area() / (radius_ * radius_ * kSubsampling * kCandidatesInGroup);
  const int rows = std::max(cvRound(std::sqrt(groups / room.aspectRatio())), 1);
  const int columns = std::max(cvRound(groups / rows), 1);
  const cv::Size2d tile(room.width / columns, room.height / rows);
  Patches candidates;
  for (int i = 0; i < rows * columns * kCandidatesInGroup; ++i) {
    const auto [row, column] = std::div(i / kCandidatesInGroup, columns);
    const int x = cvFloor((column + std::fmod(0.5 + i * 0.7548776662, 1.0)) * tile.width);
    const int y = cvFloor((row + std::fmod(0.5 + i * 0.5698402910, 1.0)) * tile.height);
    const cv::Point2d middle(radius_ + (column + 0.5) * tile.width - 0.5, radius_ + (row + 0.5) * tile.height - 0.5);
    candidates.Add(y * size.width + x, middle, unit_length);
  }
  return candidates;
}

// One patch in each column.
void PatchSearch::Gather(const Map& picture, std::span<const int> corners, Map patches) const {
  const int side = 2 * radius_ + 1;
  const Strided<float> to = Writing(patches);
  for (int row = 0; row < 3 * side; ++row) {
    GatherRuns(picture[row / side * picture.rows / 3 + row % side], corners, side, {to[row * side], to.stride});
  }
}

Map PatchSearch::Shrink(const Level& level, const Map& picture, Scratch& scratch) const {
  if (!level.shrink) return picture;
  const int from = picture.rows / 3;
  const int to = level.size.height;
  const Map result = scratch.Take(3 * to, level.size.width);
  for (int i = 0; i < 3; ++i) {
    level.shrink->Apply(picture.rowRange(i * from, (i + 1) * from), result.rowRange(i * to, (i + 1) * to));
  }
  return result;
}

void PatchSearch::MeasureQueries(const Map& picture, const Map& basis, const Map& candidates, Map distances) const {
  constexpr int kBatch = 48;
  Scratch scratch;
  const Map patches = scratch.Take(basis.cols, kBatch);
  Map fields = scratch.Take(kPatchFields, kBatch);
  for (int next = 0; next < lattice_.area(); next += kBatch) {
    const int first = std::min(next, lattice_.area() - kBatch);  // The last batch overlaps the one before.
    Gather(picture, std::span(queries_.corners).subspan(first, kBatch), patches);
    Describe(patches, basis, fields);
    std::copy_n(&queries_.x[first], kBatch, fields[kPatchX]);
    std::copy_n(&queries_.y[first], kBatch, fields[kPatchY]);
    MeanOfTwoNearest(Reading(fields), kBatch, candidates[0], candidates.rows, distances[0] + first);
  }
}

void PatchSearch::AddSaliency(const Map& picture, Map sum) const {
  const int patch_area = (2 * radius_ + 1) * (2 * radius_ + 1);
  Scratch scratch;
  const Map patches = scratch.Take(3 * patch_area, candidate_count_);
  Map fields = scratch.Take(kPatchFields, candidate_count_);
  std::vector<Map> pictures;
  int first = 0;
  for (const Level& level : levels_) {
    pictures.push_back(Shrink(level, pictures.empty() ? picture : pictures.back(), scratch));
    const int count = static_cast<int>(level.candidates.corners.size());
    Gather(pictures.back(), level.candidates.corners, patches.colRange(first, first + count));
    std::ranges::copy(level.candidates.x, &fields(kPatchX, first));
    std::ranges::copy(level.candidates.y, &fields(kPatchY, first));
    first += count;
  }
  const Map basis = scratch.Take(kPatchComponents, patches.rows);
  FindBasis(patches, basis);
  Describe(patches, basis, fields);
  const Map candidates = scratch.Take(candidate_count_, kPatchFields);
  cv::transpose(fields, candidates);

  Map scores = scratch.Take(lattice_);
  MeasureQueries(pictures.front(), basis, candidates, scores);
  scores *= -49.0 / patch_area;
  cv::exp(scores, scores);
  for (float& score : Cells(scores)) score = 1 - score;
  const Map on_grid = scratch.Take(sum.size());
  to_grid_->Apply(scores, on_grid);
  sum += on_grid;
}

}  // namespace fovea::saliency
