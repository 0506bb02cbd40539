#include "src/localize/kernels.h"

#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <opencv2/core.hpp>

namespace fovea::localize {
namespace {

// Buffers have their exact size, so that AddressSanitizer sees any step past the end.
class LocalizeKernels : public testing::TestWithParam<int64_t> {
 protected:
  static constexpr std::array kLengths = {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 70};

  LocalizeKernels() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~LocalizeKernels() override { hwy::SetSupportedTargetsForTest(0); }

  std::vector<float> Uniform(int count, float reach) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return random_.uniform(-reach, reach); });
    return values;
  }

  std::vector<Descriptor> Descriptors(int count) {
    std::vector<Descriptor> descriptors(count);
    for (Descriptor& descriptor : descriptors)
      std::ranges::generate(descriptor, [&] { return random_.uniform(-180, 180); });
    return descriptors;
  }

  cv::RNG random_{1};
};

double Bilinear(const cv::Mat1b& image, cv::Vec2f at) {
  const double x = std::clamp<double>(at[0], 0, image.cols - 1), y = std::clamp<double>(at[1], 0, image.rows - 1);
  double sum = 0;
  for (int row = 0; row < image.rows; ++row) {
    for (int column = 0; column < image.cols; ++column) {
      sum += image(row, column) * std::max(0.0, 1 - std::abs(x - column)) * std::max(0.0, 1 - std::abs(y - row));
    }
  }
  return sum;
}

TEST_P(LocalizeKernels, SampleAtInterpolatesAndRepeatsTheBorder) {
  const cv::Matx23f place(0.8F, -0.5F, 3, 0.4F, 0.9F, 2);
  for (const cv::Size size : {cv::Size(2, 2), cv::Size(7, 5)}) {
    cv::Mat1b bytes(size);
    random_.fill(bytes, cv::RNG::UNIFORM, 0, 256);
    for (const int length : kLengths) {
      const std::vector<float> x = Uniform(length, 5), y = Uniform(length, 5);
      std::vector<float> expected, from_bytes(length), from_floats(length);
      for (int i = 0; i < length; ++i) expected.push_back(Bilinear(bytes, place * cv::Vec3f(x[i], y[i], 1)));
      SampleAt(bytes, place, {x, y}, from_bytes.data());
      SampleAt(cv::Mat1f(bytes), place, {x, y}, from_floats.data());
      EXPECT_THAT(from_bytes, testing::Pointwise(testing::FloatNear(1e-3), expected));
      EXPECT_THAT(from_floats, testing::Pointwise(testing::FloatNear(1e-3), expected));
    }
  }
}

TEST_P(LocalizeKernels, SampleAtStaysOnTheImageWhateverThePlace) {
  const cv::Mat1b image(3, 3, 7);
  for (const float wild : {NAN, INFINITY, -INFINITY, 1e30F}) {
    const std::vector<float> x(17, wild);
    std::vector<float> values(x.size());
    SampleAt(image, cv::Matx23f::eye(), {x, x}, values.data());
    EXPECT_THAT(values, testing::Each(7));
  }
}

TEST_P(LocalizeKernels, DotRowsEqualsPlainSums) {
  for (const int length : kLengths) {
    for (const int count : {0, 1, 4, 5}) {
      const std::vector<float> rows = Uniform(count * length, 1), vector = Uniform(length, 1);
      std::vector<float> expected, products(count);
      for (ptrdiff_t row = 0; row < count; ++row) {
        expected.push_back(std::inner_product(vector.begin(), vector.end(), rows.begin() + row * length, 0.0));
      }
      DotRows(rows.data(), count, vector, products.data());
      EXPECT_THAT(products, testing::Pointwise(testing::FloatNear(1e-4), expected));
    }
  }
}

TEST_P(LocalizeKernels, FindNearestGivesTheFirstLargestProduct) {
  for (const int length : kLengths) {
    std::vector<Descriptor> descriptors = Descriptors(length), queries = Descriptors(length % 7);
    if (length > 1) queries.push_back(descriptors.back() = descriptors.front());
    std::vector<DescriptorBlock> blocks((length + DescriptorBlock::kSize - 1) / DescriptorBlock::kSize);
    for (int i = 0; i < length; ++i) blocks[i / DescriptorBlock::kSize].Set(i % DescriptorBlock::kSize, descriptors[i]);
    std::vector<Nearest> nearest(queries.size());
    FindNearest(queries, blocks, nearest.data());
    for (size_t query = 0; query < queries.size(); ++query) {
      Nearest expected;
      for (int i = 0; i < length; ++i) {
        const int product = std::inner_product(descriptors[i].begin(), descriptors[i].end(), queries[query].begin(), 0);
        if (product > expected.product) expected = {i, product};
      }
      EXPECT_EQ(nearest[query].index, expected.index);
      EXPECT_EQ(nearest[query].product, expected.product);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, LocalizeKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

}  // namespace
}  // namespace fovea::localize
