#include "src/gaze/scene_cues.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "src/gaze/crop_cues.h"
#include "src/motion/panels.h"
#include "src/reframe/framing.h"
#include "src/saliency/learned/figures.h"

namespace fovea {
namespace {

cv::Rect2f Scaled(const cv::Rect2f& box, cv::Size2f from, cv::Size2f to) {
  const float across = to.width / from.width, down = to.height / from.height;
  return {box.x * across, box.y * down, box.width * across, box.height * down};
}

// Differences over one pixel, against those over four: the first fall off far more in a blurred picture.
void MeasureTexture(const cv::Mat1b& gray, CropScene& scene) {
  if (std::min(gray.cols, gray.rows) < 8) return;
  const auto change_over = [&](int x, int y) {
    const cv::Rect part(0, 0, gray.cols - x, gray.rows - y);
    return cv::norm(gray(part), gray(part + cv::Point(x, y)), cv::NORM_L2SQR);
  };
  const double fine = change_over(1, 0) + change_over(0, 1), coarse = change_over(4, 0) + change_over(0, 4);
  scene.sharpness = static_cast<float>(fine / (coarse + static_cast<double>(gray.total())));

  const cv::Rect part(0, 0, gray.cols - 4, gray.rows - 4);
  cv::Mat1b across, down;
  cv::absdiff(gray(part), gray(part + cv::Point(4, 0)), across);
  cv::absdiff(gray(part), gray(part + cv::Point(0, 4)), down);
  scene.plainness = static_cast<float>(cv::countNonZero((across | down) <= 1)) / static_cast<float>(part.area());
}

// The range of its gray levels, but for the outermost twentieths.
float ContrastOf(const cv::Mat1b& pixels) {
  if (pixels.empty()) return 0;
  std::vector<uint8_t> levels(pixels.begin(), pixels.end());
  const auto low = levels.begin() + std::ssize(levels) / 20, high = levels.end() - 1 - std::ssize(levels) / 20;
  std::ranges::nth_element(levels, low);
  const int darkest = *low;
  std::ranges::nth_element(levels, high);
  return static_cast<float>(*high - darkest) / 255;
}

void AddBalls(const Prediction& prediction, CropScene& scene) {
  constexpr double kSoonSeconds = 1;
  const cv::Rect2f picture({}, cv::Size2f(scene.display_size));
  for (const TrackedBall& ball : prediction.balls) {
    const Anticipation& now = ball.anticipation;
    if (!now.known || scene.balls.size() == CropScene::kMaxBalls) continue;
    const auto around = [&, radius = std::max(now.radius, 1.0)](const Vec3& at) {
      return cv::Rect2f(cv::Rect2d(at.x - radius, at.y - radius, 2 * radius, 2 * radius)) & picture;
    };
    if (around(now.position).empty()) continue;
    const bool bounces = now.bounce && now.bounce->seconds - now.seconds < kSoonSeconds;
    scene.balls.push_back({static_cast<uint32_t>(now.track), around(now.position),
                           bounces ? around(now.bounce->position) : cv::Rect2f(),
                           static_cast<float>(std::hypot(now.velocity.x, now.velocity.y)) / picture.width});
  }
}

void AddPanels(const cv::Mat1b& gray, CropScene& scene) {
  constexpr size_t kMaxPanels = 6;
  if (scene.faces.empty()) return;
  const PanelFinder finder(gray);
  for (SceneFace& face : std::span(scene.faces).first(std::min(scene.faces.size(), kMaxPanels))) {
    const cv::Rect panel = finder.Around(Scaled(face.box, scene.display_size, gray.size()));
    face.panel = Scaled(panel, gray.size(), scene.display_size);
  }
}

struct SceneWork {
  bool looks_closely;  // For figures and panels, which change slowly.
  CropScene scene;
};

}  // namespace

std::any SceneAnalysis::Plan(const FrameWork& work) {
  constexpr double kSecondsBetweenLooks = 0.3;
  const double now = Seconds(work.prediction.time);
  const bool looks_closely = work.prediction.reset != Reset::kNone || now - last_look_ >= kSecondsBetweenLooks;
  if (looks_closely) last_look_ = now;
  return SceneWork{looks_closely};
}

void SceneAnalysis::Measure(FrameWork& work, std::any& own) const {
  auto& [looks_closely, scene] = std::any_cast<SceneWork&>(own);
  scene = MeasureCropCues(work);
  const cv::Mat1b& gray = work.frame().Gray(View::k352);
  const cv::Rect area = InsideBars(scene.display_size, scene.bars ? scene.bars->found : Bars());
  MeasureTexture(gray(cv::Rect(Scaled(area, scene.display_size, gray.size())) & cv::Rect({}, gray.size())), scene);
  cv::Mat3b colors(3, 4, reinterpret_cast<cv::Vec3b*>(scene.colors.data()));
  cv::resize(work.frame().Lab(View::k88), colors, colors.size(), 0, 0, cv::INTER_AREA);
  if (!looks_closely) return;
  for (const auto& [box, chance, is_person] : saliency::FindFigures(work.frame())) {
    if (scene.figures.size() < CropScene::kMaxFigures) scene.figures.push_back({box, chance, is_person});
  }
}

void SceneAnalysis::Update(FrameWork& work, std::any& own) {
  auto& [looks_closely, scene] = std::any_cast<SceneWork&>(own);
  if (work.prediction.reset != Reset::kNone) last_.reset();
  AddGazeAndFaces(work.prediction, scene);
  if (looks_closely) AddPanels(work.frame().Gray(View::k352), scene);
  if (!looks_closely && last_) RepeatLastLook(scene);
  AddLines(work, scene);
  AddBalls(work.prediction, scene);
  follower_.Mark(work.frame(), /*starts_shot=*/!last_, scene);
  work.prediction.crop_scene = last_ = std::make_shared<const CropScene>(std::move(scene));
}

void SceneAnalysis::RepeatLastLook(CropScene& scene) const {
  scene.figures = last_->figures;
  for (SceneFace& face : scene.faces) {
    const auto before = std::ranges::find(last_->faces, face.id, &SceneFace::id);
    if (before != last_->faces.end()) face.panel = before->panel;
  }
}

void SceneAnalysis::AddLines(const FrameWork& work, CropScene& scene) const {
  constexpr double kDriftSeconds = 0.3;
  std::vector<TextLine> largest(std::min(work.prediction.text.size(), CropScene::kMaxLines));
  const auto area = [](const TextLine& line) { return line.box.area(); };
  std::ranges::partial_sort_copy(work.prediction.text, largest, std::greater(), area, area);
  const cv::Mat1b& gray = work.frame().Gray(View::k352);
  for (const auto& [id, box, score] : largest) {
    const cv::Rect pixels = cv::Rect(Scaled(box, scene.display_size, gray.size())) & cv::Rect({}, gray.size());
    SceneLine& line = scene.lines.emplace_back(SceneLine{id, box, score, 0, ContrastOf(gray(pixels))});
    if (!last_ || !(work.seconds > 0)) continue;
    const auto before = std::ranges::find(last_->lines, id, &SceneLine::id);
    if (before == last_->lines.end()) continue;
    // The corner that moves less, since a caption that gains a word has not moved.
    const double step = std::min(cv::norm(box.tl() - before->box.tl()), cv::norm(box.br() - before->box.br()));
    const double speed = step / scene.display_size.width / work.seconds;
    line.drift = static_cast<float>(std::lerp(speed, double{before->drift}, std::exp(-work.seconds / kDriftSeconds)));
  }
}

}  // namespace fovea
