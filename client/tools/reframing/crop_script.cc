#include "client/tools/reframing/crop_script.h"

#include <algorithm>
#include <map>
#include <span>

#include <fmt/format.h>

namespace fovea {
namespace {

// A number that changes from frame to frame, as an expression of ffmpeg's in the frame's number n.
class FrameExpression {
 public:
  void Set(int64_t first_frame, int value) {
    if (steps_.empty() || steps_.back().value != value) steps_.push_back({first_frame, value});
  }

  bool varies() const { return steps_.size() > 1; }

  std::string Text() const {
    std::string text;
    Append(steps_, text);
    return text;
  }

 private:
  struct Step {
    int64_t first_frame;
    int value;
  };

  // A binary search, since ffmpeg limits how deep an expression may nest and works it out for every frame.
  static void Append(std::span<const Step> steps, std::string& text) {
    if (steps.size() == 1) {
      text += std::to_string(steps.front().value);
      return;
    }
    const size_t half = steps.size() / 2;
    text += fmt::format("if(lt(n,{}),", steps[half].first_frame);
    Append(steps.first(half), text);
    text += ',';
    Append(steps.subspan(half), text);
    text += ')';
  }

  std::vector<Step> steps_;
};

}  // namespace

void CropScript::Add(int64_t frame, cv::Size display_size, const cv::Rect& window) {
  if (runs_.empty() || runs_.back().display_size != display_size || runs_.back().window != window) {
    runs_.push_back({frame, 0, display_size, window});
  }
  ++runs_.back().count;
}

cv::Size CropScript::UsualSize() const {
  std::map<std::pair<int, int>, int64_t> frames;
  for (const Run& run : runs_) frames[{run.window.width, run.window.height}] += run.count;
  const auto [width, height] =
      std::ranges::max_element(frames, {}, [](const auto& size) { return size.second; })->first;
  return {width, height};
}

// The crop filter keeps one size, so the picture is first scaled to where its window has that size. This also makes its
// pixels square, and it costs nothing where there is nothing to do.
std::string CropScript::Text() const {
  const cv::Size size = UsualSize();
  FrameExpression width, height, x, y;
  for (const Run& run : runs_) {
    const auto across = [&](int pixels) {
      return cvRound(static_cast<double>(pixels) * size.width / run.window.width);
    };
    const auto down = [&](int pixels) {
      return cvRound(static_cast<double>(pixels) * size.height / run.window.height);
    };
    width.Set(run.first, across(run.display_size.width));
    height.Set(run.first, down(run.display_size.height));
    x.Set(run.first, across(run.window.x));
    y.Set(run.first, down(run.window.y));
  }
  return fmt::format("scale=w='{}':h='{}'{},\ncrop=w={}:h={}:x='{}':y='{}',\nsetsar=1\n", width.Text(), height.Text(),
                     width.varies() || height.varies() ? ":eval=frame" : "", size.width, size.height, x.Text(),
                     y.Text());
}

}  // namespace fovea
