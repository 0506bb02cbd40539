#include "src/nn/network.h"

#include <filesystem>
#include <future>

#include <gmock/gmock.h>

#include "src/nn/portable/backend.h"
#include "src/nn/program.h"
#include "tests/nn/plain_network.h"
#include "tests/support/process.h"

namespace fovea::nn {
namespace {

cv::Mat3b Noise(cv::Size size) {
  cv::Mat3b noise(size);
  cv::RNG(size.area()).fill(noise, cv::RNG::UNIFORM, 0, 256);
  return noise;
}

// Lets the portable back end be tested without ruy.
class PlainProducts : public PortableBackend {
 public:
  static std::unique_ptr<Backend> Make() { return std::make_unique<PlainProducts>(); }

 private:
  bool Multiply(const cv::Mat& patches, const cv::Mat& weights, cv::Mat& sums) override {
    cv::Mat(cv::Mat1d(patches) * cv::Mat1d(weights).t()).convertTo(sums, sums.type());
    return false;
  }
};

using NetworkOnBackend = testing::TestWithParam<BackendMaker>;
INSTANTIATE_TEST_SUITE_P(, NetworkOnBackend, testing::Values(MakeBackend, PlainProducts::Make),
                         [](const auto& info) { return info.index == 0 ? "Native" : "Portable"; });

TEST_P(NetworkOnBackend, ComputesTheDefinitionAtAnySize) {
  const Network network(RandomNetwork(), GetParam());
  for (const cv::Size size : {cv::Size(1, 1), cv::Size(3, 70), cv::Size(45, 2), cv::Size(64, 32), cv::Size(37, 53)}) {
    const cv::Mat3b input = Noise(size + cv::Size(2, 2))(cv::Rect({1, 1}, size));
    for (const Precision precision : {Precision::kFloat, Precision::kInt8}) {
      const std::vector<cv::Mat> actual = network.Run(input, precision);
      const std::vector<cv::Mat> expected = PlainRun(network.weights(), input, precision == Precision::kInt8);
      ASSERT_EQ(actual.size(), 2);
      for (const int i : {0, 1}) {
        // Floats and doubles may round the rare value near a half apart.
        EXPECT_LT(cv::norm(actual[i], expected[i], cv::NORM_L1 | cv::NORM_RELATIVE), 5e-4) << size << i;
      }
    }
  }
}

// The largest weights on the largest values would overflow the 16-bit sums of CPUs without VNNI.
TEST_P(NetworkOnBackend, DoesNotSaturate) {
  cv::RNG random(1);
  Weights weights{.input_channels = 32};
  AddLayer(weights, {.source = 0, .channels = 32, .activation = Activation::kLinear}, random);
  AddLayer(weights, {.source = 0, .channels = 16, .activation = Activation::kOutput}, random);
  AddLayer(weights, {.source = 1, .channels = 16, .activation = Activation::kOutput}, random);
  AddLayer(weights, {.channels = 32, .kernel = 3, .depthwise = 1, .activation = Activation::kOutput}, random);
  for (Convolution& layer : weights.layers) std::ranges::fill(layer.weights, kMaxWeight);
  const cv::Mat white = cv::Mat(8, 8 * 32, CV_8U, 255).reshape(32);
  const std::vector<cv::Mat> actual = Network(weights, GetParam()).Run(white),
                             expected = PlainRun(weights, white, true);
  for (const int i : {0, 1, 2}) EXPECT_LT(cv::norm(actual[i], expected[i], cv::NORM_INF | cv::NORM_RELATIVE), 1e-5);
}

bool IsVectorised(BackendMaker make_backend) {
  const Weights weights = RandomNetwork();
  Program program(weights, {64, 48}, Precision::kInt8, make_backend());
  program.Run([](cv::Mat& input) { Noise(input.size()).copyTo(input); });
  return program.IsVectorised();
}

TEST(Network, RunsOnVectorisedKernels) {
  EXPECT_TRUE(IsVectorised(MakeBackend));
  EXPECT_FALSE(IsVectorised(PlainProducts::Make));
}

#ifdef FOVEA_NN_RUY
// ruy takes its paths from the environment for each program: 1 is plain C++, and 10 is NEON without the dot product.
TEST(Network, AgreesWithEveryInstructionSet) {
  const auto run = [] { return Network(RandomNetwork()).Run(Noise({75, 53})).back(); };
  const cv::Mat best = run();
  for (const std::string paths : {"1", "10"}) {
    setenv("RUY_PATHS", paths.c_str(), /*overwrite=*/1);
    EXPECT_EQ(IsVectorised(MakeBackend), paths != "1");
    EXPECT_EQ(cv::norm(run(), best), 0) << paths;
  }
  unsetenv("RUY_PATHS");
}
#else
// oneDNN takes its limit once in a process.
TEST(Network, AgreesWithEveryInstructionSet) {
  for (const std::string set : {"SSE41", "AVX2", "AVX2_VNNI", "AVX512_CORE"}) {
    const Outcome outcome = RunProgram({"env", "DNNL_MAX_CPU_ISA=" + set, std::filesystem::canonical("/proc/self/exe"),
                                        "--gtest_filter=NetworkOnBackend.*/Native:Network.RunsOnVectorisedKernels"});
    EXPECT_THAT(outcome.out, testing::HasSubstr("[  PASSED  ] 3 tests")) << set;
  }
}
#endif

TEST(Network, KeepsBoundedMemoryForEverNewSizes) {
  const Network network(RandomNetwork());
  std::vector<size_t> kept;
  const size_t bound = Network::kMaxIdlePrograms * (1 + std::thread::hardware_concurrency() / 8);
  for (int height = 1; kept.size() < 2 * bound; ++height) {
    network.Run(Noise({1, height}));
    kept.push_back(network.IdleBytes());
  }
  EXPECT_LT(kept.back(), kept[bound - 1] * 3 / 2);
}

TEST(Network, ThreadsDoNotDisturbEachOther) {
  const Network network(RandomNetwork());
  const auto drift = [&](const cv::Mat3b& input) {
    const cv::Mat first = network.Run(input).back();
    double worst = 0;
    for (int i = 0; i < 200; ++i) worst = std::max(worst, cv::norm(network.Run(input).back(), first));
    return worst;
  };
  auto other = std::async(std::launch::async, drift, cv::Mat3b(~Noise({96, 64})));
  EXPECT_EQ(drift(Noise({96, 64})), 0);
  EXPECT_EQ(other.get(), 0);
}

}  // namespace
}  // namespace fovea::nn
