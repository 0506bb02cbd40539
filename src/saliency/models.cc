#include "src/saliency/models.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/face/learned_faces.h"
#include "src/saliency/classic/classic.h"
#include "src/saliency/learned/learned.h"

namespace fovea {
namespace {

// A Gaussian between the eyes and mouth of each face that `learned-faces` finds in View::k352, as high as its score.
Map FaceSaliency(const FrameWindow& window) {
  constexpr float kFaintestFace = 0.1F;
  constexpr float kSigmaOverWidth = 0.35F;
  constexpr float kCellsInPixel = 0.25F;
  Map map = Map::zeros(window.current->size(View::k88));
  for (const Face& found : LearnedFaces().Detect(window.current->Bgr(View::k352), {.min_score = kFaintestFace})) {
    const Face face = MoveFace(found, {kCellsInPixel, kCellsInPixel});
    const cv::Point2f middle = (face.left_eye + face.right_eye + face.mouth) / 3;
    const float sigma = std::max(1.F, kSigmaOverWidth * face.box.width);
    const cv::Point2f reach(4 * sigma, 4 * sigma);
    const cv::Rect near = cv::Rect(middle - reach, middle + reach) & cv::Rect({}, map.size());
    for (int y = near.y; y < near.br().y; ++y) {
      for (int x = near.x; x < near.br().x; ++x) {
        const cv::Point2f away = (cv::Point2f(cv::Point(x, y)) - middle) / sigma;
        map(y, x) = std::max(map(y, x), face.score * std::exp(-0.5F * away.dot(away)));
      }
    }
  }
  return map;
}

Map Center(const FrameWindow& window) { return CenterPrior(window.current->size(View::k88)); }

std::shared_ptr<const TemporalSaliencyState> Learned(const FrameWindow& window,
                                                     std::shared_ptr<const TemporalSaliencyState> before,
                                                     uint32_t dropped) {
  return LearnedGaze::BuiltIn().Follow(window, std::move(before), dropped);
}

Map LearnedStill(const FrameWindow& window) { return Learned(window, nullptr, 0)->map(); }

constexpr std::array kModels = {
    SaliencyModel{.name = "learned", .follow = Learned},
    SaliencyModel{"learned-still", LearnedStill},
    SaliencyModel{"faces", FaceSaliency},
    SaliencyModel{"achanta", saliency::Achanta},
    SaliencyModel{"context", saliency::Context},
    SaliencyModel{"wavelet", saliency::Wavelet},
    SaliencyModel{"gbvs", saliency::Gbvs},
    SaliencyModel{"random-surround", saliency::RandomSurround},
    SaliencyModel{"pqft", saliency::Pqft},
    SaliencyModel{"gbvs-flicker", saliency::GbvsFlicker},
    SaliencyModel{"gbvs-motion", saliency::GbvsMotion},
    SaliencyModel{.name = "local-motion", .follow = FollowLocalMotion},
    SaliencyModel{"center", Center},
};

}  // namespace

std::vector<std::string_view> SaliencyModelNames() {
  std::vector<std::string_view> names;
  for (const SaliencyModel& model : kModels) names.push_back(model.name);
  return names;
}

const SaliencyModel* FindSaliencyModel(std::string_view name) {
  const auto found = std::ranges::find(kModels, name, &SaliencyModel::name);
  return found == kModels.end() ? nullptr : &*found;
}

Map CenterPrior(cv::Size size) {
  // The width is fitted to gaze on video and stills by NSS, and the floor, which changes no rank, by likelihood.
  constexpr double kSigmaOverSide = 0.16;
  constexpr double kFloor = 0.035;
  const Map down = cv::getGaussianKernel(size.height, kSigmaOverSide * size.height, CV_32F);
  const Map across = cv::getGaussianKernel(size.width, kSigmaOverSide * size.width, CV_32F);
  const Map prior = down * across.t();
  return prior * ((1 - kFloor) / prior(size.height / 2, size.width / 2)) + kFloor;
}

}  // namespace fovea
