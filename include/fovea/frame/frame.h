#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "fovea/frame/picture.h"

namespace fovea {

class TiledImage;

// A view is a thumbnail of a frame, named by its longer side. Each is exactly half of the one before.
enum class View { k352, k176, k88 };

// The longer side that a picture needs for the largest view to hold real detail.
inline constexpr int kViewLongSide = 352;

// Larger levels of the same image pyramid, for analyses of fine detail. Only frames that ask for one pay for it.
enum class Detail { kNone, k704, k1408, k2816, k5632, k11264 };

// The longer side that a picture needs for a level, and so what a sender may shrink to.
constexpr int LongSide(Detail detail) { return kViewLongSide << static_cast<int>(detail); }

// The size of a view of a picture that is displayed at `display_size`. A view covers the whole picture; its shorter
// side is rounded to a multiple of 4 and is at least 64 at View::k352, so a very thin picture is stretched.
cv::Size ViewSize(cv::Size display_size, View view);

// One upright picture of a stream, held only as small views, so that the cost of analysing it does not depend on the
// source's resolution. Each view is made once, when first asked for. Immutable and thread-safe.
class Frame {
 public:
  // With a `detail` above kNone, the frame shares the picture's pixels. `sound` is as sound() gives it.
  Frame(const Picture& picture, Timestamp time, Detail detail = Detail::kNone, std::vector<float> sound = {});

  Timestamp time() const { return time_; }
  cv::Size display_size() const { return display_size_; }
  cv::Size size(View view) const { return ViewSize(display_size_, view); }

  // The kSoundSamples samples, from -1 to 1 and at kSoundRate, that were heard just before time(). Those that are
  // missing are zero. Empty if all are missing.
  std::span<const float> sound() const { return sound_; }

  const cv::Mat3b& Bgr(View view) const;
  const cv::Mat1b& Gray(View view) const;
  const cv::Mat3b& Lab(View view) const;  // L * 255 / 100, a + 128, b + 128.

  // The whole picture with a longer side of LongSide(detail), or of its own if that is less: it is never enlarged. A
  // level above the frame's own gives the finest that it has, which for Detail::kNone is Gray(View::k352).
  const cv::Mat1b& DetailedGray(Detail detail) const;
  const cv::Mat3b& DetailedBgr(Detail detail) const;
  // As DetailedBgr(), but converted tile by tile. Only for JPEG pixels, at their own size or at a very large level.
  std::optional<TiledImage> DetailedTiles(Detail detail) const;
  // The stored pixels that a level is made from, for reading a small part without converting the rest. Null for
  // Detail::kNone.
  const Picture* DetailedPicture(Detail detail) const;

  // Whether the picture is one colour, but for noise.
  bool IsBlank() const;

 private:
  template <typename Image>
  struct Cached {
    std::once_flag made;
    Image image;
  };
  template <typename Image>
  using Views = std::array<Cached<Image>, 3>;
  struct Level {
    Picture picture;
    cv::Size size;
    Cached<cv::Mat1b> gray;
    Cached<cv::Mat3b> bgr;
  };

  // Null if the frame has no level above its views.
  Level* LevelFor(Detail detail) const;

  Timestamp time_;
  cv::Size display_size_;
  std::vector<float> sound_;
  cv::Mat3b largest_;
  mutable std::vector<Level> details_;  // From Detail::k704 up.
  mutable Views<cv::Mat3b> bgr_;
  mutable Views<cv::Mat1b> gray_;
  mutable Views<cv::Mat3b> lab_;
};

// What an analysis may look at: a frame and the few before it in the same shot, which have the same size.
struct FrameWindow {
  static constexpr size_t kMaxEarlier = 2;

  std::shared_ptr<const Frame> current;
  std::vector<std::shared_ptr<const Frame>> earlier;  // The latest first. Empty for a still and after a cut.

  // The window of the shot's next frame.
  FrameWindow Advance(std::shared_ptr<const Frame> next) const;
};

}  // namespace fovea
