#include "src/media/still/colors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <lcms2.h>
#include <opencv2/imgproc.hpp>

#include "fovea/frame/render.h"
#include "src/base/parallel.h"

namespace fovea {
namespace {

using Chromaticities = ColorProfile::Chromaticities;
using ToneCurve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

Chromaticities ChromaticitiesOf(int primaries) {
  const cv::Point2d d65(.3127, .3290);
  switch (primaries) {
    case 5:
      return {{d65, {.64, .33}, {.29, .60}, {.15, .06}}};
    case 6:
    case 7:
      return {{d65, {.63, .34}, {.31, .595}, {.155, .07}}};
    case 9:
      return {{d65, {.708, .292}, {.17, .797}, {.131, .046}}};
    case 11:
    case 12:
      return {{primaries == 11 ? cv::Point2d(.314, .351) : d65, {.68, .32}, {.265, .69}, {.15, .06}}};
    default:
      return {{d65, {.64, .33}, {.30, .60}, {.15, .06}}};
  }
}

ToneCurve SrgbCurve() {
  constexpr std::array kParameters = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  return {cmsBuildParametricToneCurve(nullptr, 4, kParameters.data()), cmsFreeToneCurve};
}

ToneCurve GammaCurve(double gamma) { return {cmsBuildGamma(nullptr, gamma), cmsFreeToneCurve}; }

cv::Mat1b GrayRamp() {
  cv::Mat1b ramp(1, 256);
  std::iota(ramp.begin(), ramp.end(), 0);
  return ramp;
}

// The curve that HDR video gets.
ToneCurve ToneMappingCurve(Transfer transfer) {
  Picture ramp = Picture::FromMat(GrayRamp());
  ramp.color.transfer = transfer;
  const ToneCurve srgb = SrgbCurve();
  std::vector<uint16_t> light;
  for (const uint8_t shown : RenderGray(ramp, ramp.size)) light.push_back(cmsEvalToneCurve16(srgb.get(), 257 * shown));
  return {cmsBuildTabulatedToneCurve16(nullptr, light.size(), light.data()), cmsFreeToneCurve};
}

ToneCurve CurveOf(int transfer) {
  switch (transfer) {
    case 4:
      return GammaCurve(2.2);
    case 5:
      return GammaCurve(2.8);
    case 8:
      return GammaCurve(1);
    case 16:
      return ToneMappingCurve(Transfer::kPq);
    case 17:
      return GammaCurve(2.6);
    case 18:
      return ToneMappingCurve(Transfer::kHlg);
    default:  // Browsers show the curves of SDR video as sRGB too.
      return SrgbCurve();
  }
}

cmsHPROFILE RgbProfile(const Chromaticities& points, const ToneCurve& curve) {
  const auto point = [&](int i) { return cmsCIExyY{points[i].x, points[i].y, 1}; };
  const cmsCIExyY white = point(0);
  const cmsCIExyYTRIPLE primaries = {point(1), point(2), point(3)};
  const std::array curves = {curve.get(), curve.get(), curve.get()};
  return curve ? cmsCreateRGBProfile(&white, &primaries, curves.data()) : nullptr;
}

// Null if the profile does not describe such pixels.
std::shared_ptr<void> TransformToSrgb(cmsHPROFILE profile, cmsUInt32Number format, cmsUInt32Number flags) {
  const std::shared_ptr<void> srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  // With its cache, a transform could not be shared between threads.
  cmsHTRANSFORM transform =
      cmsCreateTransform(profile, format, srgb.get(), TYPE_BGR_8, INTENT_PERCEPTUAL, flags | cmsFLAGS_NOCACHE);
  return transform == nullptr ? nullptr : std::shared_ptr<void>(transform, cmsDeleteTransform);
}

void ApplyTransform(cmsHTRANSFORM transform, const cv::Mat& pixels, cv::Mat& bgr) {
  bgr.create(pixels.size(), CV_8UC3);
  for (int y = 0; y < pixels.rows; ++y) cmsDoTransform(transform, pixels.ptr(y), bgr.ptr(y), pixels.cols);
}

constexpr double kInvisibleLevels = 1;

// Tries a few colours, which costs far less than the tables of a quick transform.
bool KeepsColors(cmsHTRANSFORM from_rgb) {
  constexpr std::array<uint8_t, 4> kLevels = {20, 90, 170, 245};
  cv::Mat3b rgb;
  for (int i = 0; i < 64; ++i) rgb.push_back(cv::Vec3b(kLevels[i % 4], kLevels[i / 4 % 4], kLevels[i / 16]));
  cv::Mat shown;
  ApplyTransform(from_rgb, rgb, shown);
  cv::cvtColor(shown, shown, cv::COLOR_BGR2RGB);
  return cv::norm(shown, rgb, cv::NORM_INF) <= kInvisibleLevels;
}

cv::Mat1b GrayLevelsOf(cmsHTRANSFORM transform, int channels) {
  cv::Mat ramp, shown;
  cv::merge(std::vector<cv::Mat>(channels, GrayRamp()), ramp);
  ApplyTransform(transform, ramp, shown);
  cv::cvtColor(shown, shown, cv::COLOR_BGR2GRAY);
  return cv::norm(shown, GrayRamp(), cv::NORM_INF) <= kInvisibleLevels ? cv::Mat() : shown;
}

// As viewers show inks without a profile.
void InksToBgr(const cv::Mat& inks, cv::Mat& bgr) {
  std::array<cv::Mat, 4> light;
  cv::split(~inks, light.data());
  for (int i = 0; i < 3; ++i) cv::multiply(light[i], light[3], light[i], 1 / 255.0);
  cv::merge(std::vector{light[2], light[1], light[0]}, bgr);
}

}  // namespace

ColorProfile::ColorProfile(void* handle) {
  if (handle != nullptr) handle_.reset(handle, cmsCloseProfile);
}

ColorProfile ColorProfile::FromIcc(std::string_view bytes) {
  constexpr size_t kLargestRemembered = 1 << 16;
  ColorProfile profile(bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), bytes.size()));
  if (bytes.size() <= kLargestRemembered) profile.icc_ = bytes;
  return profile;
}

ColorProfile ColorProfile::FromCodePoints(int primaries, int transfer) {
  return ColorProfile(RgbProfile(ChromaticitiesOf(primaries), CurveOf(transfer)));
}

ColorProfile ColorProfile::FromGamma(std::optional<double> gamma, const std::optional<Chromaticities>& chromaticities) {
  const bool means_srgb = !gamma || std::abs(*gamma - 2.2) < 0.1;  // Programs write a gamma of 2.2 to mean sRGB.
  if (means_srgb && !chromaticities) return {};
  return ColorProfile(
      RgbProfile(chromaticities.value_or(ChromaticitiesOf(1)), means_srgb ? SrgbCurve() : GammaCurve(*gamma)));
}

SrgbConverter::SrgbConverter(const ColorProfile& profile, int type) {
  if (!profile.handle_) return;
  // A camera's photos share one profile, and its transform takes longer to build than a small photo to decode.
  struct Built {
    std::string icc;
    int type;
    SrgbConverter converter;
  };
  thread_local std::optional<Built> last;
  if (last && last->icc == profile.icc_ && last->type == type) {
    *this = last->converter;
    return;
  }
  BuildTransform(profile.handle_.get(), type);
  if (!profile.icc_.empty()) last = Built{profile.icc_, type, *this};
}

void SrgbConverter::BuildTransform(void* handle, int type) {
  const int channels = CV_MAT_CN(type);
  if (channels == 4) {
    transform_ = TransformToSrgb(handle, TYPE_CMYK_8, 0);
    return;
  }
  const bool gray_profile = channels == 1 && cmsGetColorSpace(handle) == cmsSigGrayData;
  const auto exact = TransformToSrgb(handle, gray_profile ? TYPE_GRAY_8 : TYPE_RGB_8, cmsFLAGS_NOOPTIMIZE);
  if (!exact || (!gray_profile && KeepsColors(exact.get()))) return;
  gray_levels_ = GrayLevelsOf(exact.get(), gray_profile ? 1 : 3);
  if (channels == 1) return;
  // Eight bits are several times quicker, but too coarse for the shadows of linear light.
  takes_deep_samples_ = CV_MAT_DEPTH(type) == CV_16U && !gray_levels_.empty() && gray_levels_(8) > 30;
  transform_ = takes_deep_samples_ ? TransformToSrgb(handle, TYPE_RGB_16, cmsFLAGS_CLUT_PRE_LINEARIZATION)
                                   : TransformToSrgb(handle, TYPE_RGB_8, 0);
}

void SrgbConverter::Convert(const cv::Mat& pixels, cv::Mat& shown) const {
  cv::Mat samples = pixels;
  if (pixels.depth() == CV_16U && !(transform_ && takes_deep_samples_)) pixels.convertTo(samples, CV_8U, 1 / 257.0);
  if (transform_) {
    ApplyTransform(transform_.get(), samples, shown);
  } else if (samples.channels() == 4) {
    InksToBgr(samples, shown);
  } else if (samples.channels() == 3) {
    cv::cvtColor(samples, shown, cv::COLOR_RGB2BGR);
  } else if (gray_levels_.empty()) {
    samples.copyTo(shown);
  } else {
    cv::LUT(samples, gray_levels_, shown);
  }
}

// Colour is stored once for four pixels, so it is converted once for them, at their mean luma. Each pixel's luma then
// goes through the profile's gray curve, and moves as far as the colour has moved that mean.
void SrgbConverter::ConvertPlanes(Picture& picture) const {
  constexpr int kChromaRows = 16;  // They stay in the cache.
  const auto follow_gray_curve = [&](cv::Mat& luma) {
    if (!gray_levels_.empty()) cv::LUT(luma, gray_levels_, luma);
  };
  if (picture.format == PixelFormat::kGray) return follow_gray_curve(picture.planes[0]);
  if (!transform_) return;
  const auto& planes = picture.planes;
  ParallelFor(cv::divUp(planes[1].rows, kChromaRows), [&](int band) {
    const cv::Range rows(band * kChromaRows, std::min((band + 1) * kChromaRows, planes[1].rows));
    cv::Mat luma = planes[0].rowRange(2 * rows.start, std::min(2 * rows.end, planes[0].rows));
    cv::Mat even = luma, mean, colors, shown;
    if (luma.rows % 2 + luma.cols % 2 > 0) {
      even = cv::Mat();
      cv::copyMakeBorder(luma, even, 0, luma.rows % 2, 0, luma.cols % 2, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    }
    cv::resize(even, mean, even.size() / 2, 0, 0, cv::INTER_AREA);
    std::array<cv::Mat, 3> yvu = {mean, planes[2].rowRange(rows), planes[1].rowRange(rows)};
    cv::merge(yvu.data(), yvu.size(), colors);
    cv::cvtColor(colors, shown, cv::COLOR_YCrCb2RGB);
    ApplyTransform(transform_.get(), shown, colors);
    cv::cvtColor(colors, shown, cv::COLOR_BGR2YCrCb);
    yvu[0] = cv::Mat();
    cv::split(shown, yvu.data());

    follow_gray_curve(mean);
    follow_gray_curve(luma);
    // Bytes saturate, so a rise and a fall are kept apart.
    cv::Mat change, doubled;
    for (const bool rise : {true, false}) {
      cv::subtract(rise ? yvu[0] : mean, rise ? mean : yvu[0], change);
      cv::merge(std::vector{change, change}, doubled);
      for (int y = 0; y < luma.rows; ++y) {
        const cv::Mat by = doubled.reshape(1).row(y / 2).colRange(0, luma.cols);
        cv::Mat row = luma.row(y);
        rise ? cv::add(row, by, row) : cv::subtract(row, by, row);
      }
    }
  });
}

}  // namespace fovea
