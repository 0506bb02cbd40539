#include "src/saliency/kernels/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <opencv2/core.hpp>

namespace fovea::saliency {
namespace {

using testing::DoubleNear;
using testing::FloatNear;
using testing::Pointwise;

// Either side of every width of vector, and of two of the widest.
constexpr std::array kLengths = {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 70};

// Buffers have their exact size, so that AddressSanitizer sees any step past the end.
class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  Kernels() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~Kernels() override { hwy::SetSupportedTargetsForTest(0); }

  std::vector<float> Random(int count) {
    std::vector<float> values(count);
    for (float& value : values) value = random_.uniform(-1.F, 1.F);
    return values;
  }

  cv::RNG random_{1};
};

TEST_P(Kernels, MultiplyFillsTheProductAndNothingBeside) {
  for (const int columns : kLengths) {
    for (const int rows : {0, 1, 3, 4, 5, 8, 9}) {
      for (const int depth : {0, 1, 6}) {
        const std::vector<float> left = Random(rows * depth);
        const std::vector<float> right = Random(depth * columns);
        const int stride = columns + 1;
        std::vector<float> product = Random(rows * stride);
        std::vector<float> expected = product;
        for (int y = 0; y < rows; ++y) {
          for (int x = 0; x < columns; ++x) {
            float& sum = expected[y * stride + x] = 0;
            for (int k = 0; k < depth; ++k) sum += left[y * depth + k] * right[k * columns + x];
          }
        }
        Multiply({left.data(), depth}, {right.data(), columns}, {product.data(), stride}, {rows, depth, columns});
        ASSERT_THAT(product, Pointwise(FloatNear(1e-5), expected)) << rows << "x" << depth << "x" << columns;
      }
    }
  }
}

TEST_P(Kernels, AddRowProductsAddsToTheLowerTriangle) {
  for (const int columns : kLengths) {
    for (const int rows : {0, 1, 4, 5, 10}) {
      const std::vector<float> matrix = Random(rows * columns);
      std::vector<double> sums(static_cast<size_t>(rows) * rows, 2);
      std::vector<double> expected = sums;
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j <= i; ++j) {
          for (int x = 0; x < columns; ++x) expected[i * rows + j] += matrix[i * columns + x] * matrix[j * columns + x];
        }
      }
      AddRowProducts({matrix.data(), columns}, rows, columns, sums.data());
      ASSERT_THAT(sums, Pointwise(DoubleNear(1e-4), expected)) << rows << "x" << columns;
    }
  }
}

TEST_P(Kernels, SumSquaresOfColumns) {
  for (const int columns : kLengths) {
    const std::vector<float> matrix = Random(3 * columns);
    std::vector<float> expected(columns);
    for (int i = 0; i < 3 * columns; ++i) expected[i % columns] += matrix[i] * matrix[i];
    std::vector<float> sums = Random(columns);
    SumSquaresOfColumns({matrix.data(), columns}, 3, columns, sums.data());
    EXPECT_THAT(sums, Pointwise(FloatNear(1e-5), expected));
  }
}

TEST_P(Kernels, WidenChannel) {
  for (const int count : kLengths) {
    std::vector<uint8_t> pixels(size_t{3} * count);
    for (uint8_t& byte : pixels) byte = random_;
    for (const int channel : {0, 1, 2, kBrightestChannel}) {
      std::vector<float> expected;
      for (auto pixel = pixels.begin(); pixel != pixels.end(); pixel += 3) {
        expected.push_back(channel == kBrightestChannel ? *std::max_element(pixel, pixel + 3) : pixel[channel]);
      }
      std::vector<float> values(count);
      WidenChannel(pixels.data(), channel, count, values.data());
      EXPECT_EQ(values, expected);
    }
  }
}

TEST_P(Kernels, FindRangeSeesEveryPlace) {
  EXPECT_EQ(FindRange(nullptr, 0).low, std::numeric_limits<float>::infinity());
  EXPECT_EQ(FindRange(nullptr, 0).high, -std::numeric_limits<float>::infinity());
  for (const int count : kLengths) {
    for (int at = 0; at < count; ++at) {
      std::vector<float> values = Random(count);
      values[at] = -2;
      EXPECT_EQ(FindRange(values.data(), count).low, -2);
      values[at] = 2;
      EXPECT_EQ(FindRange(values.data(), count).high, 2);
    }
  }
}

TEST_P(Kernels, SquareDifferences) {
  for (const int count : kLengths) {
    const std::vector<float> others = Random(count);
    std::vector<float> values = Random(count);
    std::vector<float> expected(count);
    for (int i = 0; i < count; ++i) expected[i] = 9 * (values[i] - others[i]) * (values[i] - others[i]);
    SquareDifferences(others.data(), 3, count, values.data());
    EXPECT_THAT(values, Pointwise(FloatNear(1e-4), expected));
  }
}

TEST_P(Kernels, GatherRuns) {
  const std::vector<float> values = Random(12);
  for (const int count : kLengths) {
    for (const int length : {2, 3, 5, 7}) {
      std::vector<int> starts(count);
      for (int& start : starts) start = random_.uniform(0, 13 - length);
      std::vector<float> expected;
      for (int k = 0; k < length; ++k) {
        for (const int start : starts) expected.push_back(values[start + k]);
      }
      std::vector<float> runs(expected.size());
      GatherRuns(values.data(), starts, length, {runs.data(), count});
      EXPECT_EQ(runs, expected);
    }
  }
}

TEST_P(Kernels, MeanOfTwoNearest) {
  constexpr int kCandidates = 3 * kCandidatesInGroup;
  for (const int count : kLengths) {
    std::vector<float> query_fields = Random(kPatchFields * count);
    std::vector<float> candidate_fields = Random(kPatchFields * kCandidates);
    const Strided<float> queries{query_fields.data(), count};
    const Strided<float> candidates{candidate_fields.data(), kPatchFields};
    // No vector of components is longer than this, so that distances are real.
    for (int q = 0; q < count; ++q) queries[kPatchNorm][q] += kPatchComponents + 1;
    for (int c = 0; c < kCandidates; ++c) candidates[c][kPatchNorm] += kPatchComponents + 1;

    std::vector<float> distances(count);
    MeanOfTwoNearest({queries.data, count}, count, candidates.data, kCandidates, distances.data());
    for (int q = 0; q < count; ++q) {
      std::vector<float> all;
      for (int c = 0; c < kCandidates; ++c) {
        float squared = queries[kPatchNorm][q] + candidates[c][kPatchNorm];
        for (int i = 0; i < kPatchComponents; ++i) squared -= 2 * queries[i][q] * candidates[c][i];
        const float* first = candidates[c - c % kCandidatesInGroup];
        const float apart = std::hypot(queries[kPatchX][q] - first[kPatchX], queries[kPatchY][q] - first[kPatchY]);
        all.push_back(std::sqrt(squared) / (1 + apart));
      }
      std::ranges::sort(all);
      EXPECT_NEAR(distances[q] / ((all[0] + all[1]) / 2), 1, 0.01);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

}  // namespace
}  // namespace fovea::saliency
