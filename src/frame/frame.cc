#include "fovea/frame/frame.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "fovea/frame/render.h"
#include "src/frame/pixel_ops.h"
#include "src/frame/tiled_image.h"

namespace fovea {
namespace {

constexpr int kMaxPixelsInBgr = 24'000'000;

template <typename Views, typename Make>
const auto& MakeOnce(Views& views, View view, Make make) {
  auto& cached = views.at(static_cast<size_t>(view));
  std::call_once(cached.made, make, cached.image);
  return cached.image;
}

// Black-and-white footage gets a faint tint from coding and rounding, which models would stretch to their full range.
cv::Mat3b WithoutFalseColor(cv::Mat3b bgr) {
  constexpr int kTintLevels = 6;
  const auto is_gray = [](cv::Vec3b pixel) {
    return std::max(std::abs(pixel[0] - pixel[1]), std::abs(pixel[2] - pixel[1])) <= kTintLevels;
  };
  if (!std::all_of(bgr[0], bgr[0] + bgr.total(), is_gray)) return bgr;
  cv::Mat1b gray;
  cv::cvtColor(bgr, gray, cv::COLOR_BGR2GRAY);
  cv::cvtColor(gray, bgr, cv::COLOR_GRAY2BGR);
  return bgr;
}

cv::Size DetailSize(const Picture& picture, Detail detail) {
  const cv::Size display = picture.geometry.DisplaySize(), source = picture.geometry.source_size;
  const double held = 1.0 * std::max(picture.size.width, picture.size.height) / std::max(source.width, source.height);
  const double scale = std::min({1.0, held, 1.0 * LongSide(detail) / std::max(display.width, display.height)});
  return {std::max(1, cvRound(scale * display.width)), std::max(1, cvRound(scale * display.height))};
}

}  // namespace

cv::Size ViewSize(cv::Size display_size, View view) {
  const auto [short_side, long_side] = std::minmax(display_size.width, display_size.height);
  const int other = std::max(64, 4 * cvRound(kViewLongSide / 4.0 * short_side / long_side));
  const bool landscape = display_size.width >= display_size.height;
  return (landscape ? cv::Size(kViewLongSide, other) : cv::Size(other, kViewLongSide)) / (1 << static_cast<int>(view));
}

Frame::Frame(const Picture& picture, Timestamp time, Detail detail, std::vector<float> sound)
    : time_(time),
      display_size_(picture.geometry.DisplaySize()),
      sound_(std::move(sound)),
      details_(static_cast<size_t>(detail)) {
  Picture shrunk = picture;  // Goes down the pyramid once, for all views.
  for (size_t level = details_.size(); level > 0; --level) {
    shrunk = Shrink(std::move(shrunk), LongSide(static_cast<Detail>(level)));
    details_[level - 1].picture = shrunk;
    details_[level - 1].size = DetailSize(shrunk, static_cast<Detail>(level));
  }
  largest_ = WithoutFalseColor(Render(shrunk, size(View::k352)));
}

Frame::Level* Frame::LevelFor(Detail detail) const {
  const size_t level = std::min(static_cast<size_t>(detail), details_.size());
  return level == 0 ? nullptr : &details_[level - 1];
}

const cv::Mat1b& Frame::DetailedGray(Detail detail) const {
  Level* const level = LevelFor(detail);
  if (level == nullptr) return Gray(View::k352);
  std::call_once(level->gray.made, [level] { level->gray.image = RenderGray(level->picture, level->size); });
  return level->gray.image;
}

const cv::Mat3b& Frame::DetailedBgr(Detail detail) const {
  Level* const level = LevelFor(detail);
  if (level == nullptr) return largest_;
  std::call_once(level->bgr.made, [level] { level->bgr.image = Render(level->picture, level->size); });
  return level->bgr.image;
}

std::optional<TiledImage> Frame::DetailedTiles(Detail detail) const {
  const Level* const level = LevelFor(detail);
  if (level == nullptr) return std::nullopt;
  // At the top of the pyramid, scaled planes take a fraction of the memory that all of the picture in BGR would.
  return level->size.area() > kMaxPixelsInBgr ? TiledImage::Scaled(level->picture, level->size)
                                              : TiledImage::Of(level->picture, level->size);
}

const Picture* Frame::DetailedPicture(Detail detail) const {
  const Level* const level = LevelFor(detail);
  return level == nullptr ? nullptr : &level->picture;
}

const cv::Mat3b& Frame::Bgr(View view) const {
  if (view == View::k352) return largest_;
  return MakeOnce(bgr_, view, [&](cv::Mat3b& bgr) {
    cv::resize(Bgr(static_cast<View>(static_cast<int>(view) - 1)), bgr, size(view), 0, 0, cv::INTER_AREA);
  });
}

const cv::Mat1b& Frame::Gray(View view) const {
  return MakeOnce(gray_, view, [&](cv::Mat1b& gray) { cv::cvtColor(Bgr(view), gray, cv::COLOR_BGR2GRAY); });
}

const cv::Mat3b& Frame::Lab(View view) const {
  return MakeOnce(lab_, view, [&](cv::Mat3b& lab) {
    const cv::Mat3b& bgr = Bgr(view);
    lab.create(bgr.size());
    BgrToLab(bgr.data, bgr.size().area(), lab.data);  // Views are continuous.
  });
}

bool Frame::IsBlank() const {
  constexpr double kNoiseLevels = 3;  // What dither and compression leave of a flat picture at this size.
  const cv::Mat3b& bgr = Bgr(View::k88);
  // Nearly every picture fails this cheaper test: two pixels so far apart cannot both be near the mean.
  if (cv::norm(bgr.row(bgr.rows / 3), bgr.row(2 * bgr.rows / 3), cv::NORM_INF) > 2 * kNoiseLevels + 1) return false;
  cv::Mat difference;
  cv::absdiff(bgr, cv::mean(bgr), difference);
  return cv::norm(difference, cv::NORM_INF) <= kNoiseLevels;
}

FrameWindow FrameWindow::Advance(std::shared_ptr<const Frame> next) const {
  FrameWindow window{.current = std::move(next), .earlier = earlier};
  if (current) window.earlier.insert(window.earlier.begin(), current);
  if (window.earlier.size() > kMaxEarlier) window.earlier.pop_back();
  return window;
}

}  // namespace fovea
