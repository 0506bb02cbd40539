// Converting a still's colours to sRGB, as a browser does.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <opencv2/core/matx.hpp>

#include "fovea/frame/picture.h"

namespace fovea {

// What a picture's samples mean. One that is empty or unusable stands for sRGB.
class ColorProfile {
 public:
  using Chromaticities = std::array<cv::Point2d, 4>;  // Of white, red, green and blue.

  ColorProfile() = default;
  static ColorProfile FromIcc(std::string_view bytes);
  static ColorProfile FromCodePoints(int primaries, int transfer);  // Those of H.273. PQ and HLG are tone-mapped.
  static ColorProfile FromGamma(std::optional<double> gamma, const std::optional<Chromaticities>& chromaticities);

 private:
  friend class SrgbConverter;
  explicit ColorProfile(void* handle);

  std::shared_ptr<void> handle_;
  std::string icc_;  // If it was made from these bytes.
};

// Thread-safe.
class SrgbConverter {
 public:
  // For pixels of gray, RGB or CMYK, in which 0 is no ink. `type` is theirs, with 8 or 16 bits.
  SrgbConverter(const ColorProfile& profile, int type);

  // Into `shown`, which is gray for gray and else BGR, with 8 bits.
  void Convert(const cv::Mat& pixels, cv::Mat& shown) const;

  // In place, for gray or for I420 in the colours of a JPEG.
  void ConvertPlanes(Picture& picture) const;

 private:
  void BuildTransform(void* handle, int type);

  std::shared_ptr<void> transform_;
  bool takes_deep_samples_ = false;
  cv::Mat1b gray_levels_;  // What becomes of each level of gray. Empty if they stay.
};

}  // namespace fovea
