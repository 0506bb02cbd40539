#include "client/cli/drawing/distance_picture.h"

#include <opencv2/imgproc.hpp>

#include "client/cli/drawing/overlay_painter.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "src/media/still/png_writer.h"
#include "src/payload/points.h"

namespace fovea {

absl::StatusOr<std::string> DistancePicture(const Picture& target, const v1::DistanceImage& image,
                                            const v1::LocatedPoint& point) {
  FOVEA_ASSIGN_OR_RETURN(const cv::Mat1b nearness, FromProto(image));
  cv::Mat3b heat;
  cv::applyColorMap(nearness, heat, cv::COLORMAP_INFERNO);
  OverlayMarks marks;
  if (point.found()) marks.points.push_back({{point.x(), point.y()}, ""});
  std::array<cv::Mat3b, 2> panels = {Render(target, nearness.size()), heat};
  for (cv::Mat3b& panel : panels) PaintStill(marks, target.geometry.DisplaySize(), panel);
  cv::Mat3b both;
  cv::hconcat(panels[0], panels[1], both);
  return EncodePng(both);
}

}  // namespace fovea
