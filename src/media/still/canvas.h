#pragma once

#include "src/media/still/colors.h"

namespace fovea {

enum class Alpha { kNone, kStraight, kPremultiplied };

// Makes a picture from a decoder's rows as they come, so that the decoder need not hold all of them. It converts them
// to 8 bits of sRGB and lays them over mid grey, but keeps their opacity. A large picture in colour is kept as I420, in
// half the memory.
class Canvas {
 public:
  // `type` is that of the rows: 8 or 16 bits of gray, RGB or CMYK, and then the alpha if there is one.
  Canvas(cv::Size size, int type, Alpha alpha, const ColorProfile& profile);

  // The most that a canvas of this size takes.
  static int64_t Bytes(cv::Size size, bool alpha);

  // The next rows, from the top down.
  void Add(const cv::Mat& rows);

  // Whole once all rows have been added.
  const Picture& picture() const { return picture_; }

 private:
  void AddFew(const cv::Mat& rows);
  void Show(const cv::Mat& rows, cv::Range place, cv::Mat& shown);

  const Alpha alpha_;
  const SrgbConverter converter_;
  Picture picture_;
  cv::Mat band_;  // Rows on their way to I420.
  int next_row_ = 0;
};

}  // namespace fovea
