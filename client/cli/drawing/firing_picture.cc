#include "client/cli/drawing/firing_picture.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/media/still/png_writer.h"
#include "src/payload/rank_order.h"

namespace fovea {

absl::StatusOr<std::string> FiringPicture(const v1::FrameFaces& answer) {
  // The input beside the ON and OFF cells, the orientations in two rows, and the features beside the face.
  constexpr std::array kMapsInRow = {3, 4, 4, 4};
  constexpr int kPanelSide = 288, kGap = 10, kCaption = 26;
  if (answer.firing_size() != std::reduce(kMapsInRow.begin(), kMapsInRow.end())) {
    return absl::InternalError("the server did not send the network's maps");
  }
  FOVEA_ASSIGN_OR_RETURN(const FiringMap input, FromProto(answer.firing(0)));
  const int zoom = std::max(1, kPanelSide / std::max(input.times.cols, input.times.rows));
  const cv::Size panel = input.times.size() * zoom;
  const cv::Size pitch(std::max(panel.width, 100) + kGap, panel.height + kCaption + kGap);
  cv::Mat3b sheet(pitch.height * static_cast<int>(kMapsInRow.size()), pitch.width * 4 + kGap, cv::Vec3b::all(255));

  for (int index = 0, top = kCaption; const int maps : kMapsInRow) {
    for (int column = 0; column < maps; ++column, ++index) {
      FOVEA_ASSIGN_OR_RETURN(const FiringMap map, FromProto(answer.firing(index)));
      cv::Mat shades = map.times;
      // Even the last spike stands out from silence.
      if (index > 0) cv::addWeighted(map.times, 0.8, map.times > 0, 0.2, 0, shades);
      cv::resize(shades, shades, panel, 0, 0, cv::INTER_NEAREST);
      const cv::Point corner(kGap + column * pitch.width, top);
      cv::cvtColor(shades, sheet({corner, panel}), cv::COLOR_GRAY2BGR);
      cv::putText(sheet, map.name, corner - cv::Point(0, 7), cv::FONT_HERSHEY_SIMPLEX, 0.55, {}, 1, cv::LINE_AA);
    }
    top += pitch.height;
  }
  return EncodePng(sheet);
}

}  // namespace fovea
