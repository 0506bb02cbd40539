// "scene": all that the director needs to know of each frame.
#include "src/payload/scene.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/engine/analysis_table.h"
#include "src/gaze/scene_cues.h"

namespace fovea {
namespace {

class SceneKind final : public AnalysisKind {
 public:
  SceneKind() : AnalysisKind({"scene", v1::ANALYSIS_SCENE, {"map", "faces", "balls", "text"}}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    constexpr size_t kMaxSubjects = 64;
    const std::vector<Subject>& follow = options.scene.follow;
    if (follow.size() > kMaxSubjects) {
      return InvalidArgument("scene.follow has {} subjects; name at most {}", follow.size(), kMaxSubjects);
    }
    for (const Subject& subject : follow) {
      const auto* at = std::get_if<PointAtTime>(&subject);
      const auto is_at_once = [&](const Subject& other) {
        return at != nullptr && std::holds_alternative<PointAtTime>(other) &&
               std::get<PointAtTime>(other).seconds == at->seconds;
      };
      if (std::cmp_greater(std::ranges::count_if(follow, is_at_once), CropScene::kMaxFollowed)) {
        return InvalidArgument("scene.follow has too many points at one time; name at most {}",
                               CropScene::kMaxFollowed);
      }
      if (at ? std::isfinite(at->point.x + at->point.y + at->seconds) && at->point.x >= 0 && at->point.y >= 0
             : std::get<uint32_t>(subject) > 0) {
        continue;
      }
      return InvalidArgument("each of scene.follow must be a face's id, from 1, or a point in the picture and a time");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& /*host*/) const override {
    NamedSubjects named;
    for (const Subject& subject : options.scene.follow) {
      if (const auto* at = std::get_if<PointAtTime>(&subject)) {
        named.points.emplace(at->seconds, at->point);
      } else {
        named.faces.push_back(std::get<uint32_t>(subject));
      }
    }
    return [named](const PipelineUse& /*use*/) { return std::make_unique<SceneAnalysis>(named); };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    for (const v1::Subject& subject : proto.scene().follow()) {
      const v1::Subject::Point& at = subject.point();
      options.scene.follow.push_back(subject.has_point() ? Subject(PointAtTime{{at.x(), at.y()}, at.seconds()})
                                                         : Subject(subject.face()));
    }
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool asked, v1::Prediction& answer) const override {
    if (asked && prediction.crop_scene) answer.set_scene(SerializeScene(*prediction.crop_scene));
  }
};

}  // namespace

const AnalysisKind* SceneAnalysisKind() {
  static const SceneKind kind;
  return &kind;
}

}  // namespace fovea
