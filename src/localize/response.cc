#include "src/localize/response.h"

#include <algorithm>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "src/localize/sampling.h"

namespace fovea {
namespace {

constexpr int kFilterRadius = 5;
constexpr float kHalfTurn = std::numbers::pi_v<float>;

// An order's filters start at this index, and there is one more of them than the order, evenly spread over half a turn.
int FirstOfOrder(int order) { return order * (order + 1) / 2 - 1; }
float FilterAngle(int order, int index) {
  return kHalfTurn * static_cast<float>(index) / static_cast<float>(order + 1);
}

cv::Mat1f GaussianDerivative(int order) {
  cv::Mat1f kernel = cv::getGaussianKernel(2 * kFilterRadius + 1, kFilterSigma, CV_32F);
  for (int i = 0; i < kernel.rows; ++i) {
    const float x = static_cast<float>(i - kFilterRadius) / kFilterSigma;
    kernel(i) *= std::array{1.F, x, x * x - 1, x * x * x - 3 * x}[order];
  }
  if (order > 0) kernel -= cv::mean(kernel);  // Truncating the kernel must not make it respond to brightness.
  return kernel;
}

}  // namespace

std::array<cv::Mat1f, kFilters> FilterResponses(const cv::Mat1b& pixels) {
  std::array<cv::Mat1f, kFilters> responses;
  for (cv::Mat1f& response : responses) response = cv::Mat1f::zeros(pixels.size());
  cv::Mat1f partial;
  for (int order = 1; order <= 3; ++order) {
    // A derivative along (cos, sin) expands binomially into separable ones.
    for (int in_y = 0; in_y <= order; ++in_y) {
      cv::sepFilter2D(pixels, partial, CV_32F, GaussianDerivative(order - in_y), GaussianDerivative(in_y), {-1, -1}, 0,
                      cv::BORDER_REPLICATE);
      const int binomial = in_y == 0 || in_y == order ? 1 : order;
      for (int index = 0; index <= order; ++index) {
        const float angle = FilterAngle(order, index);
        cv::Mat1f& response = responses[FirstOfOrder(order) + index];
        cv::scaleAdd(partial, binomial * std::pow(std::cos(angle), order - in_y) * std::pow(std::sin(angle), in_y),
                     response, response);
      }
    }
  }
  return responses;
}

ResponseVector ResponseVectorAt(const Pyramid& pyramid, cv::Point2f pixel) {
  const Pyramid around = Surroundings(pyramid, pixel, kFilterRadius + 2);
  const localize::Grid origin = localize::Grid::Square(1);
  ResponseVector vector;
  for (int octave = 0; octave < kOctaves; ++octave) {
    const std::array<cv::Mat1f, kFilters> responses = FilterResponses(around[octave].pixels);
    const localize::Pose place{localize::OctavePose(around, {pixel}, octave).own.centre};
    for (int filter = 0; filter < kFilters; ++filter) {
      localize::SampleAt(responses[filter], place.matrix(), origin.points(), &vector[octave][filter]);
    }
  }
  return vector;
}

Responses Steer(const Responses& responses, float radians) {
  Responses steered{};
  for (int order = 1; order <= 3; ++order) {
    for (int to = 0; to <= order; ++to) {
      for (int from = 0; from <= order; ++from) {
        // Freeman and Adelson's interpolation, over the harmonics that this order holds.
        const float angle = FilterAngle(order, to) - radians - FilterAngle(order, from);
        float weight = 0;
        for (int harmonic = -order; harmonic <= order; harmonic += 2)
          weight += std::cos(static_cast<float>(harmonic) * angle);
        steered[FirstOfOrder(order) + to] +=
            weight / static_cast<float>(order + 1) * responses[FirstOfOrder(order) + from];
      }
    }
  }
  return steered;
}

Responses AtScale(const ResponseVector& vector, int octave, float zoom) {
  const float level = std::clamp<float>(static_cast<float>(octave) - std::log2(zoom), 0, kOctaves - 1);
  const int finer = std::min(static_cast<int>(level), kOctaves - 2);
  Responses responses;
  for (int filter = 0; filter < kFilters; ++filter) {
    responses[filter] = std::lerp(vector[finer][filter], vector[finer + 1][filter], level - static_cast<float>(finer));
  }
  return responses;
}

namespace localize {

ResponseMaps::ResponseMaps(const Scene& scene) : acuity_octaves_(scene.view_size()) {
  for (int y = 0; y < acuity_octaves_.rows; ++y) {
    for (int x = 0; x < acuity_octaves_.cols; ++x) acuity_octaves_(y, x) = std::log2(scene.Acuity(cv::Point(x, y)));
  }
  for (int octave = 0; octave < kOctaves; ++octave) {
    responses_[octave] = FilterResponses(scene.pyramid()[octave].pixels);
    squared_norms_[octave] = cv::Mat1f::zeros(scene.view_size());
    for (const cv::Mat1f& response : responses_[octave])
      cv::accumulateSquare(Enlarge(response, octave), squared_norms_[octave]);
  }
}

cv::Mat1f ResponseMaps::Dot(int octave, const Responses& responses) const {
  cv::Mat1f sum = cv::Mat1f::zeros(responses_[octave][0].size());
  for (int filter = 0; filter < kFilters; ++filter)
    cv::scaleAdd(responses_[octave][filter], responses[filter], sum, sum);
  return Enlarge(sum, octave);
}

cv::Mat1f ResponseMaps::Enlarge(const cv::Mat1f& image, int octave) const {
  const cv::Size size = acuity_octaves_.size();
  if (octave == 0) return image(cv::Rect({}, size));
  return SampleRaster(image, 1 / static_cast<float>(1 << octave), size);
}

}  // namespace localize

}  // namespace fovea
