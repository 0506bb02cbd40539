#include "src/media/compose/compose_still.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "fovea/frame/render.h"
#include "src/media/still/colors.h"

namespace fovea {
namespace {

constexpr float kDecodersGrey = 128;  // What a picture shows where it is transparent.

// Halving is quick but soft, so the last factor of two is left to the better filter.
cv::Size WorkingSize(cv::Size picture, const Composition& shown, cv::Size output) {
  double needed = 0;
  for (const Pane& pane : shown.panes) needed = std::max(needed, pane.output.width * output.width / pane.source.width);
  for (; needed < 0.25 && std::min(picture.width, picture.height) > 1; needed *= 2) {
    picture = {(picture.width + 1) / 2, (picture.height + 1) / 2};
  }
  return picture;
}

// A still's decoder has done this. A video's has not.
void ConvertToSrgb(ColorSpace color, std::string_view icc_profile, cv::Mat& bgr) {
  constexpr int kDisplayP3 = 12, kSrgbCurve = 13;  // As in H.273.
  if (icc_profile.empty() && !color.display_p3) return;
  cv::Mat rgb;
  cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
  SrgbConverter(
      icc_profile.empty() ? ColorProfile::FromCodePoints(kDisplayP3, kSrgbCurve) : ColorProfile::FromIcc(icc_profile),
      CV_8UC3)
      .Convert(rgb, bgr);
}

// The colours were resampled over grey, which weighs each by its opacity, as it should be.
void RemoveGrey(cv::Mat1b plane, const cv::Mat1b& opacity, bool over_white) {
  std::transform(plane.begin(), plane.end(), opacity.begin(), plane.begin(), [&](uint8_t shown, uint8_t level) {
    const float alpha = static_cast<float>(level) / 255, own = static_cast<float>(shown) - kDecodersGrey * (1 - alpha);
    return cv::saturate_cast<uint8_t>(over_white ? own + 255 * (1 - alpha) : level > 0 ? own / alpha : 0);
  });
}

}  // namespace

cv::Mat ComposeStill(const Picture& picture, std::string_view icc_profile, const Composition& shown, cv::Size size,
                     bool keep_opacity) {
  const cv::Size display = picture.geometry.DisplaySize(), working = WorkingSize(display, shown, size);
  const auto draw = [&](const cv::Mat& samples, const Composition& composition, float black) {
    const cv::Size2d step(1.0 * display.width / working.width, 1.0 * display.height / working.height);
    cv::Mat1b plane(size);
    DrawPanes({samples, {step}, {.source_size = display}, black}, composition, size, {}, plane);
    return plane;
  };
  std::vector<cv::Mat> planes;
  cv::split(Render(picture, working), planes);
  if (picture.opacity.empty()) {
    for (cv::Mat& plane : planes) plane = draw(plane, shown, 0);
  } else {  // Then the backdrop is transparent too.
    Picture mask = Picture::FromMat(picture.opacity);
    mask.geometry = picture.geometry;
    const Composition bare = {shown.panes, Backdrop::kBlack};
    const cv::Mat1b opacity = draw(RenderGray(mask, working), bare, 0);
    for (cv::Mat& plane : planes) RemoveGrey(plane = draw(plane, bare, kDecodersGrey), opacity, !keep_opacity);
    if (keep_opacity) planes.push_back(opacity);
  }
  cv::Mat result;
  cv::merge(planes, result);
  if (picture.opacity.empty()) ConvertToSrgb(picture.color, icc_profile, result);
  return result;
}

}  // namespace fovea
