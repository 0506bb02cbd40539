#include "src/saliency/models.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "src/face/learned_faces.h"
#include "src/saliency/classic/classic.h"
#include "src/saliency/learned/learned.h"

namespace fovea {
namespace {

// A Gaussian between the eyes and mouth of each face that `learned-faces` finds in View::k352, as high as its score.
Map FaceSaliency(int version, const FrameWindow& window) {
  constexpr float kFaintestFace = 0.1F;
  constexpr float kSigmaOverWidth = 0.35F;
  constexpr float kCellsInPixel = 0.25F;
  Map map = Map::zeros(window.current->size(View::k88));
  const LearnedFaceDetector& detector = LearnedFaces(version);
  for (const Face& found : detector.Detect(window.current->Bgr(View::k352), {.min_score = kFaintestFace})) {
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

std::shared_ptr<const TemporalSaliencyState> Learned(int version, const FrameWindow& window,
                                                     std::shared_ptr<const TemporalSaliencyState> before,
                                                     uint32_t dropped) {
  return LearnedGaze::BuiltIn(version).Follow(window, std::move(before), dropped);
}

Map LearnedStill(int version, const FrameWindow& window) { return Learned(version, window, nullptr, 0)->map(); }

// A model's newest version comes first.
std::vector<SaliencyModel> ListSaliencyModels() {
  std::vector<SaliencyModel> models;
  for (int version = NewestVersion(kLearnedName); version > 0; --version) {
    models.push_back({.name = kLearnedName, .follow = std::bind_front(Learned, version), .version = version});
    models.push_back({.name = "learned-still", .compute = std::bind_front(LearnedStill, version), .version = version});
  }
  for (int version = NewestVersion(kLearnedFacesName); version > 0; --version) {
    models.push_back({.name = "faces", .compute = std::bind_front(FaceSaliency, version), .version = version});
  }
  const std::initializer_list<SaliencyModel> without_weights = {
      {"achanta", saliency::Achanta},
      {"context", saliency::Context},
      {"wavelet", saliency::Wavelet},
      {"gbvs", saliency::Gbvs},
      {"random-surround", saliency::RandomSurround},
      {"pqft", saliency::Pqft},
      {"gbvs-flicker", saliency::GbvsFlicker},
      {"gbvs-motion", saliency::GbvsMotion},
      {.name = "local-motion", .follow = FollowLocalMotion},
      {"center", Center},
  };
  models.insert(models.end(), without_weights);
  return models;
}

const std::vector<SaliencyModel>& SaliencyModels() {
  static const std::vector<SaliencyModel> models = ListSaliencyModels();
  return models;
}

}  // namespace

std::string SaliencyModel::Id() const { return fmt::format("{}@{}", name, version); }

std::vector<std::string_view> SaliencyModelNames() {
  std::vector<std::string_view> names;
  for (const SaliencyModel& model : SaliencyModels()) {
    if (model.version == 1) names.push_back(model.name);
  }
  return names;
}

const SaliencyModel* FindSaliencyModel(std::string_view reference) {
  for (const SaliencyModel& model : SaliencyModels()) {
    if (reference.starts_with(model.name) && (reference == model.name || reference == model.Id())) return &model;
  }
  return nullptr;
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
