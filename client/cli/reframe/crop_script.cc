#include "client/cli/reframe/crop_script.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <span>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace fovea {
namespace {

// A number that changes from frame to frame, as an expression of ffmpeg's.
class FrameExpression {
 public:
  void Set(int64_t first_frame, int value) {
    if (steps_.empty() || steps_.back().value != value) steps_.push_back({first_frame, value});
  }

  bool varies() const { return steps_.size() > 1; }

  int first() const { return steps_.front().value; }

  // `frame` is the expression for the frame's number.
  std::string Text(std::string_view frame) const {
    std::string text;
    Append(steps_, frame, text);
    return text;
  }

 private:
  struct Step {
    int64_t first_frame;
    int value;
  };

  // A binary search, since ffmpeg limits how deep an expression may nest and works it out for every frame.
  static void Append(std::span<const Step> steps, std::string_view frame, std::string& text) {
    if (steps.size() == 1) {
      text += std::to_string(steps.front().value);
      return;
    }
    const size_t half = steps.size() / 2;
    text += fmt::format("if(lt({},{}),", frame, steps[half].first_frame);
    Append(steps.first(half), frame, text);
    text += ',';
    Append(steps.subspan(half), frame, text);
    text += ')';
  }

  std::vector<Step> steps_;
};

// In `scale`, n starts at 0 in ffmpeg 5.1 and at 1 in later versions. So the expression notes whether a frame has had
// 0. The filter also works it out before any frame, with t at 0, and so the frames' times are moved far from there.
// No filter may stand between the two, or `crop` misses a change of size.
std::string ScaleAndCrop(const FrameExpression& width, const FrameExpression& height, const std::string& crop) {
  if (!width.varies() && !height.varies())
    return fmt::format("scale=w={}:h={},\n{}", width.first(), height.first(), crop);
  constexpr std::string_view kFrameNumber = "st(0,ld(0)+gt(t,0)*eq(n,0));st(1,n-not(ld(0)));";
  return fmt::format(
      "setpts=PTS+round(3600/TB),\nscale=w='{0}{1}':h='{0}{2}':eval=frame,\n{3},\nsetpts=PTS-round(3600/TB)",
      kFrameNumber, width.Text("ld(1)"), height.Text("ld(1)"), crop);
}

// Escaped once for the filter, and again for the graph.
std::string FilterOptionValue(const std::string& text) {
  const std::string once = absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}, {":", "\\:"}});
  return "'" + absl::StrReplaceAll(once, {{"'", "'\\''"}}) + "'";
}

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
CropScript::Files CropScript::Text(const std::filesystem::path& commands_file) const {
  constexpr size_t kLongestGraph = 100'000;  // Linux allows an argument 128 KiB.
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
  const auto graph = [&](const std::string& left, const std::string& top) {
    const std::string crop = fmt::format("crop@window=w={}:h={}:x='{}':y='{}'", size.width, size.height, left, top);
    return ScaleAndCrop(width, height, crop) + ",\nsetsar=1\n";
  };
  if (std::string whole = graph(x.Text("n"), y.Text("n")); whole.size() <= kLongestGraph) return {std::move(whole)};
  return {fmt::format("sendcmd=f={},\n{}", FilterOptionValue(commands_file),
                      graph(std::to_string(x.first()), std::to_string(y.first()))),
          fmt::format("0 crop@window x '{}',\ncrop@window y '{}';\n", x.Text("n"), y.Text("n"))};
}

bool IsEmptyOrCropScript(const std::filesystem::path& file) {
  std::ifstream text(file);
  if (text && text.peek() == std::ifstream::traits_type::eof()) return true;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("setsar=1")) return true;
  }
  return false;
}

}  // namespace fovea
