// "points": finds remembered points again.
#include "src/payload/points.h"

#include "src/engine/analysis_table.h"
#include "src/engine/convert.h"
#include "src/localize/point_tracker.h"

namespace fovea {
namespace {

std::vector<RememberedPoint> WithoutLabels(const std::vector<LabelledPoint>& labelled) {
  std::vector<RememberedPoint> points;
  for (const LabelledPoint& one : labelled) points.push_back(one.point);
  return points;
}

absl::StatusOr<std::vector<LabelledPoint>> LabelledFromProto(const v1::RememberedPoints& proto, int limit) {
  FOVEA_ASSIGN_OR_RETURN(const std::vector<RememberedPoint> points, FromProto(proto, limit));
  std::vector<LabelledPoint> labelled;
  for (int i = 0; i < proto.points_size(); ++i) labelled.push_back({points[i], proto.points(i).label()});
  return labelled;
}

class PointAnalysis final : public Analysis {
 public:
  // The points are in `options.remembered`.
  explicit PointAnalysis(PointOptions options)
      : options_(std::move(options)),
        tracker_(WithoutLabels(options_.remembered), {options_.search, options_.log_polar_share}) {}

  AnalysisNeeds needs() const override {
    constexpr int64_t kSensorBytes = int64_t{6} * LongSide(kLocalizeDetail) * LongSide(kLocalizeDetail);
    return {.detail = kLocalizeDetail, .state_bytes = tracker_.has_sensor() ? kSensorBytes : 0};
  }

  std::any Plan(const FrameWork& work) override { return tracker_.SensorFor(work.frame()); }

  void Measure(FrameWork& work, std::any& own) const override {
    own = Scene(work.frame(), std::any_cast<std::shared_ptr<const LogPolarSensor>>(own));
  }

  void Update(FrameWork& work, std::any& own) override {
    Prediction& prediction = work.prediction;
    const auto& scene = std::any_cast<const Scene&>(own);
    for (const Match& match : tracker_.Follow(scene, prediction.time, prediction.reset != Reset::kNone)) {
      const auto& [point, label] = options_.remembered[prediction.points.size()];
      prediction.points.push_back({match, point.position(), label});
    }
    for (const size_t i : options_.distance_images)
      prediction.distance_images.push_back(tracker_.DistanceImage(i, scene, prediction.points[i]));
  }

 private:
  PointOptions options_;
  PointTracker tracker_;
};

class PointsKind final : public AnalysisKind {
 public:
  PointsKind() : AnalysisKind({"points", v1::ANALYSIS_UNSPECIFIED}) {}

  absl::Status Validate(const AnalyzerOptions& options) const override {
    constexpr size_t kMaxDistanceImages = 8;
    const PointOptions& points = options.points;
    if (points.model.empty() == points.remembered.empty())
      return InvalidArgument("give either the name of stored points or the points themselves");
    if (points.distance_images.size() > kMaxDistanceImages) {
      return InvalidArgument("distance_images has {} entries; the limit is {}", points.distance_images.size(),
                             kMaxDistanceImages);
    }
    if (points.log_polar_share) FOVEA_RETURN_IF_ERROR(CheckUniformShare(*points.log_polar_share));
    return points.search.Validate();
  }

  absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const override {
    constexpr int64_t kBytesPerPoint = 48 << 10;  // Its pixels, and what searches derive from them.
    PointOptions points = options.points;
    if (!points.model.empty()) {
      FOVEA_ASSIGN_OR_RETURN(const v1::RememberedPoints stored, host.models.LoadPoints(points.model));
      FOVEA_ASSIGN_OR_RETURN(points.remembered, LabelledFromProto(stored, host.max_points));
    }
    const int count = static_cast<int>(points.remembered.size());
    FOVEA_RETURN_IF_ERROR(CheckPointCount(count, host.max_points));
    for (const size_t index : points.distance_images) {
      if (std::cmp_less(index, count)) continue;
      return InvalidArgument("distance_images asks for index {}, but the points end at {}", index, count - 1);
    }
    if (const std::optional<size_t> target = options.decision.target; target && std::cmp_greater_equal(*target, count))
      return InvalidArgument("the target is {}, but there are {} remembered points; they count from 0", *target, count);
    FOVEA_RETURN_IF_ERROR(host.reserve(kBytesPerPoint * count, fmt::format("looking for {} points", count), ""));
    return [points](const PipelineUse& /*use*/) { return std::make_unique<PointAnalysis>(points); };
  }

  absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const override {
    if (!proto.has_remembered()) return absl::OkStatus();
    options.analyses.emplace_back(facts().name);
    FOVEA_ASSIGN_OR_RETURN(options.points, FromProto(proto.remembered()));
    return absl::OkStatus();
  }

  void WriteAnswer(const Prediction& prediction, bool /*asked*/, v1::Prediction& answer) const override {
    for (const LocatedPoint& point : prediction.points) *answer.add_points() = ToProto(point);
  }
};

}  // namespace

const AnalysisKind* PointsAnalysisKind() {
  static const PointsKind kind;
  return &kind;
}

absl::StatusOr<PointOptions> FromProto(const v1::PointSearch& search) {
  if (!v1::LocateMethod_IsValid(search.method())) {
    return InvalidArgument("method is {}, which is not one of its values", static_cast<int>(search.method()));
  }
  PointOptions options{.model = search.name()};
  if (search.method() == v1::LOCATE_METHOD_PAPER) options.search.method = LocateMethod::kPaper;
  if (search.has_min_confidence()) options.search.min_confidence = search.min_confidence();
  if (search.has_sensor()) {
    FOVEA_ASSIGN_OR_RETURN(options.log_polar_share, FromProto(search.sensor()));
  }
  if (!search.has_name()) {
    FOVEA_ASSIGN_OR_RETURN(options.remembered, LabelledFromProto(search.remembered(), kMaxRememberedPoints));
  }
  return options;
}

v1::LocatedPoint ToProto(const LocatedPoint& point) {
  v1::LocatedPoint proto;
  proto.set_found(point.found);
  proto.set_confidence(point.confidence);
  if (point.found) proto.set_x(point.position.x);
  if (point.found) proto.set_y(point.position.y);
  proto.set_remembered_x(point.remembered.x);
  proto.set_remembered_y(point.remembered.y);
  proto.set_label(point.label);
  return proto;
}

}  // namespace fovea
