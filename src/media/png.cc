#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "fovea/media/writer.h"
#include "src/media/encoding.h"

namespace fovea {

absl::StatusOr<std::string> EncodePng(const cv::Mat3b& bgr) {
  if (bgr.empty()) return InvalidArgument("a PNG needs at least one pixel");
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVCodecContext> encoder, NewEncoder("png"));
  encoder->width = bgr.cols;
  encoder->height = bgr.rows;
  encoder->pix_fmt = AV_PIX_FMT_RGB24;
  encoder->time_base = kMicroseconds;
  encoder->sample_aspect_ratio = {1, 1};
  encoder->compression_level = 1;  // With prediction, photographs gain little from more.
  FOVEA_RETURN_IF_ERROR(
      LibavStatus(avcodec_open2(encoder.get(), nullptr, LibavOptions{{"pred", "up"}}.get()), "set up the PNG encoder"));

  cv::Mat rgb;
  cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
  Packets packets;
  FOVEA_RETURN_IF_ERROR(Encode(*encoder, WrapPlanes({&rgb, 1}, encoder->pix_fmt, nullptr).get(), packets));
  return std::string(Bytes(*packets.at(0)));
}

}  // namespace fovea
