// The models' inner loops. Each picks its instruction set at run time, and takes any length and alignment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace fovea::saliency {

// A matrix of floats whose size is given elsewhere.
template <typename Float>
struct Strided {
  Float* data;
  ptrdiff_t stride;

  Float* operator[](int row) const { return data + row * stride; }
};

struct ProductShape {
  int rows;
  int depth;
  int columns;
};

// The columns that Multiply() computes at once.
int ProductLanes();

// The product may not overlap its factors.
void Multiply(Strided<const float> left, Strided<const float> right, Strided<float> product, ProductShape shape);

// Adds the dot product of rows i and j to sums[i * rows + j], for every j <= i.
void AddRowProducts(Strided<const float> matrix, int rows, int columns, double* sums);

void SumSquaresOfColumns(Strided<const float> matrix, int rows, int columns, float* sums);

// One channel of three-channel pixels, or with kBrightestChannel the largest of the three.
inline constexpr int kBrightestChannel = 3;
void WidenChannel(const uint8_t* pixels, int channel, int count, float* values);

struct ValueRange {
  float low;
  float high;

  float width() const { return high - low; }
};

// No values give infinite bounds in the wrong order.
ValueRange FindRange(const float* values, int count);

// values = (gain * (values - others))^2
void SquareDifferences(const float* others, float gain, int count, float* values);

// runs[k][i] = values[starts[i] + k], for each k below `length`, which is at least 2.
void GatherRuns(const float* values, std::span<const int> starts, int length, Strided<float> runs);

// An image patch is described by its principal components, its squared norm and its position.
inline constexpr int kPatchComponents = 8;
enum PatchField { kPatchNorm = kPatchComponents, kPatchX, kPatchY, kPatchFields };

// Candidates come in groups that share the position of their first, since weighting by position is half of the work.
inline constexpr int kCandidatesInGroup = 4;

// Each query's mean distance to its two nearest candidates, to within 1%. The distance is that of the patches,
// sqrt(norm + norm - 2 * components . components), over 1 plus that of their positions.
// `queries` has a row for each field; `candidates` has kPatchFields numbers for each, in one or more whole groups.
void MeanOfTwoNearest(Strided<const float> queries, int query_count, const float* candidates, int candidate_count,
                      float* distances);

}  // namespace fovea::saliency
