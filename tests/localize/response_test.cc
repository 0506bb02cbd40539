#include "src/localize/response.h"

#include <gmock/gmock.h>

#include "src/localize/search/keypoints.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

// Waves about the pixel (64, 64).
struct Grating {
  static constexpr double kAmplitude = 100, kPhase = 0.7;

  cv::Mat1b Pixels() const {
    cv::Mat1b pixels(129, 129);
    pixels.forEach([&](uint8_t& pixel, const int* at) {
      const double along = (at[1] - 64) * std::cos(angle) + (at[0] - 64) * std::sin(angle);
      pixel = cv::saturate_cast<uint8_t>(128 + kAmplitude * std::sin(frequency * along + kPhase));
    });
    return pixels;
  }

  // Smoothing damps a wave, and each derivative multiplies it by its frequency along the filter and advances its phase.
  std::vector<float> ClosedForm() const {
    std::vector<float> responses;
    const double scaled = frequency * kFilterSigma;
    for (int order = 1; order <= 3; ++order) {
      for (int index = 0; index <= order; ++index) {
        responses.push_back(kAmplitude * std::exp(-scaled * scaled / 2) * std::sin(kPhase + order * CV_PI / 2) *
                            std::pow(scaled * std::cos(angle - CV_PI * index / (order + 1)), order));
      }
    }
    return responses;
  }

  ResponseVector Measured() const { return ResponseVectorAt(MakePyramid(Pixels()), {64, 64}); }

  double frequency;
  double angle;
};

auto IsNearResponses(const std::vector<float>& expected, double tolerance = 0.5) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

TEST(ResponseVector, EqualsTheClosedFormOnAGrating) {
  for (const double angle : {0.0, 0.5, 2.0}) {
    const Grating grating{0.7, angle};
    EXPECT_THAT(grating.Measured()[0], IsNearResponses(grating.ClosedForm()));
  }
}

TEST(ResponseVector, SteeringEqualsTurningThePicture) {
  for (const float turn : {0.4F, -1.3F, 3.F}) {
    EXPECT_THAT(Steer(Grating{0.7, 0.5}.Measured()[0], turn), IsNearResponses(Grating{0.7, 0.5 + turn}.ClosedForm()));
  }
}

TEST(ResponseVector, ShiftingScalesEqualsZoomingThePicture) {
  const ResponseVector vector = Grating{0.1, 0.5}.Measured();
  for (const auto& [zoom, tolerance] : {std::pair(2.F, 1.0), std::pair(0.5F, 2.0), std::pair(1.4F, 2.5)}) {
    const Responses zoomed = Grating{0.1 / zoom, 0.5}.Measured()[2];
    EXPECT_THAT(AtScale(vector, 2, zoom), IsNearResponses({zoomed.begin(), zoomed.end()}, tolerance)) << zoom;
  }
}

TEST(KeypointDescriptor, IgnoresTurnsAndLightButTellsPlacesApart) {
  const auto descriptor = [](const cv::Mat1b& gray, cv::Point2f at) {
    return cv::Mat1f(cv::Mat(localize::Describe(localize::SmoothForKeypoints(gray), at).descriptor, true)) /
           localize::kDescriptorNorm;
  };
  const KnownWarp turn{.degrees = 110};
  const cv::Point2f eye = kAstronautPoints[0];
  const cv::Mat1f upright = descriptor(Astronaut(), eye);
  EXPECT_GT(upright.dot(descriptor(cv::Mat(turn(Astronaut()) * 0.4 + 90), turn(eye))), 0.98);
  EXPECT_LT(upright.dot(descriptor(Astronaut(), kAstronautPoints[2])), 0.7);
}

}  // namespace
}  // namespace fovea
