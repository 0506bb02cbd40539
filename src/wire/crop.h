#pragma once

#include <opencv2/core/types.hpp>

#include "fovea/v1/crop.pb.h"

namespace fovea {

inline v1::CropWindow ToCropWindow(const cv::Rect& window) {
  v1::CropWindow proto;
  proto.set_x(window.x);
  proto.set_y(window.y);
  proto.set_w(window.width);
  proto.set_h(window.height);
  return proto;
}

inline cv::Rect FromProto(const v1::CropWindow& window) { return {window.x(), window.y(), window.w(), window.h()}; }

}  // namespace fovea
