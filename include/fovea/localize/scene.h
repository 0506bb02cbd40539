#pragma once

#include <memory>

#include "fovea/frame/frame.h"
#include "fovea/localize/log_polar.h"
#include "fovea/localize/pyramid.h"

namespace fovea {

namespace localize {
struct SceneCache;
}

// The detail that a Frame needs for points to be memorised or located in it.
inline constexpr Detail kLocalizeDetail = Detail::k704;

// A picture prepared for memorising and locating points. Making one is cheap: its keypoints are computed when a search
// first needs them, and serve all points. Thread-safe; copies share everything.
class Scene {
 public:
  // With a sensor, whose size must be that of the gray view, the scene holds only what the sensor sees.
  explicit Scene(const Frame& frame, std::shared_ptr<const LogPolarSensor> sensor = nullptr);
  // The same for a gray picture, taken as it is. Its pixels must not change while the scene lives.
  explicit Scene(const cv::Mat1b& gray, std::shared_ptr<const LogPolarSensor> sensor = nullptr);

  cv::Size display_size() const { return display_size_; }
  cv::Size view_size() const { return view_size_; }
  const Pyramid& pyramid() const { return pyramid_; }

  // Between pixels of the displayed picture and those of the gray view.
  cv::Point2f ToView(cv::Point2f displayed) const;
  cv::Point2f ToDisplay(cv::Point2f viewed) const;

  // The size of the finest detail around a pixel of the view: 1, or more in a log-polar sensor's periphery.
  float Acuity(cv::Point2f viewed) const { return sensor_ ? sensor_->Spacing(viewed) : 1; }

  localize::SceneCache& cache() const { return *cache_; }

 private:
  cv::Size display_size_;
  cv::Size view_size_;
  std::shared_ptr<const LogPolarSensor> sensor_;
  Pyramid pyramid_;
  std::shared_ptr<localize::SceneCache> cache_;
};

}  // namespace fovea
