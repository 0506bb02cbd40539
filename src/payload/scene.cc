#include "src/payload/scene.h"

#include <algorithm>

#include "fovea/base/status.h"
#include "fovea/internal/v1/scene.pb.h"

namespace fovea {
namespace {

using SceneMessage = internal::v1::Scene;

constexpr uint32_t kSceneFormat = 1;

void SetBox(const cv::Rect2f& box, SceneMessage::Box& message) {
  message.set_x(box.x);
  message.set_y(box.y);
  message.set_w(box.width);
  message.set_h(box.height);
}

// Takes a message's numbers, and notes whether any is out of its range.
class SceneReader {
 public:
  explicit SceneReader(const SceneMessage& message) {
    constexpr uint32_t kMaxSide = 1 << 24;
    Require(message.format() == kSceneFormat && message.width() > 0 && message.height() > 0);
    size_ = {Count(message.width(), kMaxSide), Count(message.height(), kMaxSide)};
  }

  bool valid() const { return valid_; }
  cv::Size size() const { return size_; }

  void Require(bool holds) { valid_ = valid_ && holds; }

  template <typename Number>
  Number Within(Number value, double least, double most) {
    Require(value >= least && value <= most);
    return value;
  }

  int Count(uint64_t value, int64_t most) { return static_cast<int>(Within(value, 0, static_cast<double>(most))); }

  // A face may reach well past the picture's edge. A speck counts as no box, as its area could not be divided by.
  cv::Rect2f Box(const SceneMessage::Box& box) {
    constexpr float kSpeck = 0.01F;
    const double reach = 16.0 * std::max(size_.width, size_.height);
    const cv::Rect2f read = {Within(box.x(), -reach, reach), Within(box.y(), -reach, reach), Within(box.w(), 0, reach),
                             Within(box.h(), 0, reach)};
    return read.width < kSpeck || read.height < kSpeck ? cv::Rect2f() : read;
  }

 private:
  bool valid_ = true;
  cv::Size size_;
};

void ReadThings(const SceneMessage& message, SceneReader& read, CropScene& scene) {
  constexpr double kFastest = 1e12;
  read.Count(message.faces_size(), CropScene::kMaxFaces);
  read.Count(message.lines_size(), CropScene::kMaxLines);
  read.Count(message.balls_size(), CropScene::kMaxBalls);
  read.Count(message.followed_size(), CropScene::kMaxFollowed);
  read.Count(message.figures_size(), CropScene::kMaxFigures);
  if (!read.valid()) return;
  for (const SceneMessage::Face& face : message.faces()) {
    scene.faces.push_back({face.id(), read.Box(face.box()), read.Within(face.score(), 0, 1),
                           read.Within(face.talking(), 0, 1), read.Within(face.facing(), -1, 1), read.Box(face.panel()),
                           face.followed()});
  }
  for (const SceneMessage::Line& line : message.lines()) {
    scene.lines.push_back({line.id(), read.Box(line.box()), read.Within(line.score(), 0, 1),
                           read.Within(line.drift(), 0, kFastest), read.Within(line.contrast(), 0, 1)});
  }
  for (const SceneMessage::Ball& ball : message.balls()) {
    scene.balls.push_back(
        {ball.id(), read.Box(ball.box()), read.Box(ball.bounce()), read.Within(ball.speed(), 0, kFastest)});
  }
  for (const SceneMessage::Figure& figure : message.figures()) {
    scene.figures.push_back({read.Box(figure.box()), read.Within(figure.score(), 0, 1), figure.is_person()});
  }
  for (const SceneMessage::Box& box : message.followed()) scene.followed.push_back(read.Box(box));
  std::erase(scene.followed, cv::Rect2f());
}

void ReadPixels(const SceneMessage& message, SceneReader& read, CropScene& scene) {
  if (message.has_bars()) {
    const SceneMessage::Bars& bars = message.bars();
    const auto [width, height] = read.size();
    scene.bars = {{read.Count(bars.left(), width), read.Count(bars.top(), height), read.Count(bars.right(), width),
                   read.Count(bars.bottom(), height)},
                  {read.Count(bars.possible_width(), width), read.Count(bars.possible_height(), height)}};
  }
  const std::string &gaze = message.gaze(), &colors = message.colors();
  const int columns = read.Count(message.gaze_columns(), CropScene::kMaxGazeSide);
  read.Require(colors.size() == scene.colors.size());
  if (!gaze.empty()) read.Require(columns > 0 && gaze.size() % columns == 0);
  if (!gaze.empty() && read.valid()) read.Count(gaze.size() / columns, CropScene::kMaxGazeSide);
  if (!read.valid()) return;
  std::ranges::copy(colors, scene.colors.begin());
  if (gaze.empty()) return;
  scene.gaze.create(static_cast<int>(gaze.size()) / columns, columns);
  std::ranges::copy(gaze, scene.gaze.data);
}

}  // namespace

std::string SerializeScene(const CropScene& scene) {
  SceneMessage message;
  message.set_format(kSceneFormat);
  message.set_seconds(scene.seconds);
  message.set_width(scene.display_size.width);
  message.set_height(scene.display_size.height);
  message.set_follows_cut(scene.follows_cut);
  message.set_change_seconds(scene.change_seconds);
  message.set_in_transition(scene.in_transition);
  message.set_contrast(scene.contrast);
  message.set_sharpness(scene.sharpness);
  message.set_plainness(scene.plainness);
  message.set_colors(scene.colors.data(), scene.colors.size());
  message.set_gaze_columns(scene.gaze.cols);
  if (!scene.blank()) message.set_gaze(scene.gaze.data, scene.gaze.total());
  if (scene.bars) {
    SceneMessage::Bars& bars = *message.mutable_bars();
    bars.set_left(scene.bars->found.left);
    bars.set_top(scene.bars->found.top);
    bars.set_right(scene.bars->found.right);
    bars.set_bottom(scene.bars->found.bottom);
    bars.set_possible_width(scene.bars->possible.width);
    bars.set_possible_height(scene.bars->possible.height);
  }
  for (const SceneFace& face : scene.faces) {
    SceneMessage::Face& added = *message.add_faces();
    added.set_id(face.id);
    SetBox(face.box, *added.mutable_box());
    added.set_score(face.score);
    added.set_talking(face.talking);
    added.set_facing(face.facing);
    SetBox(face.panel, *added.mutable_panel());
    added.set_followed(face.followed);
  }
  for (const SceneLine& line : scene.lines) {
    SceneMessage::Line& added = *message.add_lines();
    added.set_id(line.id);
    SetBox(line.box, *added.mutable_box());
    added.set_score(line.score);
    added.set_drift(line.drift);
    added.set_contrast(line.contrast);
  }
  for (const SceneBall& ball : scene.balls) {
    SceneMessage::Ball& added = *message.add_balls();
    added.set_id(ball.id);
    SetBox(ball.box, *added.mutable_box());
    SetBox(ball.bounce, *added.mutable_bounce());
    added.set_speed(ball.speed);
  }
  for (const SceneFigure& figure : scene.figures) {
    SceneMessage::Figure& added = *message.add_figures();
    SetBox(figure.box, *added.mutable_box());
    added.set_score(figure.score);
    added.set_is_person(figure.is_person);
  }
  for (const cv::Rect2f& box : scene.followed) SetBox(box, *message.add_followed());
  return message.SerializeAsString();
}

absl::StatusOr<CropScene> ParseScene(const std::string& bytes) {
  constexpr size_t kMaxSceneBytes = 8 << 10;
  constexpr double kLongestSeconds = 1e18;
  SceneMessage message;
  const bool parsed = bytes.size() <= kMaxSceneBytes && message.ParseFromString(bytes);
  SceneReader read(message);
  CropScene scene = {.seconds = read.Within(message.seconds(), -kLongestSeconds, kLongestSeconds),
                     .display_size = read.size(),
                     .follows_cut = message.follows_cut(),
                     .change_seconds = read.Within(message.change_seconds(), 0, kLongestSeconds),
                     .in_transition = message.in_transition(),
                     .contrast = read.Count(message.contrast(), 255),
                     .sharpness = read.Within(message.sharpness(), 0, 1e6),
                     .plainness = read.Within(message.plainness(), 0, 1)};
  ReadThings(message, read, scene);
  ReadPixels(message, read, scene);
  if (parsed && read.valid()) return scene;
  return InvalidArgument("it is not a scene; pass on Prediction.scene unchanged");
}

}  // namespace fovea
