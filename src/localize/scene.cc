#include "fovea/localize/scene.h"

#include "src/localize/caches.h"

namespace fovea {
namespace {

cv::Point2f Rescale(cv::Point2f pixel, cv::Size from, cv::Size to) {
  if (from == to) return pixel;
  return cv::Point2d((pixel.x + 0.5) * to.width / from.width - 0.5, (pixel.y + 0.5) * to.height / from.height - 0.5);
}

}  // namespace

Scene::Scene(const Frame& frame, std::shared_ptr<const LogPolarSensor> sensor)
    : Scene(frame.DetailedGray(kLocalizeDetail), std::move(sensor)) {
  display_size_ = frame.display_size();
}

Scene::Scene(const cv::Mat1b& gray, std::shared_ptr<const LogPolarSensor> sensor)
    : display_size_(gray.size()),
      view_size_(gray.size()),
      sensor_(std::move(sensor)),
      pyramid_(MakePyramid(sensor_ ? sensor_->Reconstruct(sensor_->Sample(gray)) : gray)),
      cache_(std::make_shared<localize::SceneCache>()) {}

cv::Point2f Scene::ToView(cv::Point2f displayed) const { return Rescale(displayed, display_size_, view_size_); }

cv::Point2f Scene::ToDisplay(cv::Point2f viewed) const { return Rescale(viewed, view_size_, display_size_); }

}  // namespace fovea
