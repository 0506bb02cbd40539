#include "src/models/model_kinds.h"

#include <array>

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include "fovea/base/status.h"
#include "fovea/gaze/density_maker.h"
#include "src/models/built_in_models.h"
#include "src/models/model_loader.h"
#include "src/payload/face.h"
#include "src/payload/fusion.h"
#include "src/payload/points.h"
#include "src/payload/trajectory.h"
#include "src/saliency/models.h"
#include "src/wire/field_count.h"
#include "src/wire/motor_map.h"

namespace fovea {
namespace {

// Messages call the model a `what`. Parsed, a payload can take many times its size; hence the two limits.
template <typename Proto>
absl::StatusOr<Proto> ParsePayload(std::string_view payload, size_t max_bytes, std::string_view what) {
  constexpr int64_t kMaxFields = 1'000'000;
  Proto model;
  google::protobuf::io::ArrayInputStream bytes(payload.data(), static_cast<int>(payload.size()));
  if (payload.size() > max_bytes || CountFields(bytes, *Proto::descriptor(), kMaxFields) > kMaxFields ||
      !model.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    return InvalidArgument("the model is not a {}, although it is marked as one", what);
  }
  const size_t whole_size = model.ByteSizeLong();
  model.DiscardUnknownFields();
  if (model.ByteSizeLong() == whole_size) return model;
  return Error(absl::StatusCode::kFailedPrecondition,
               "the {} has settings that this fovea would ignore; use a newer fovea", what);
}

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

using ModelMembers = absl::StatusOr<std::vector<VersionId>>;

ModelMembers CheckFusion(std::string_view payload, std::span<const VersionId> pinned) {
  FOVEA_ASSIGN_OR_RETURN(const Fusion fusion, ParseFusion(payload, pinned));
  FOVEA_RETURN_IF_ERROR(DensityMaker::Create({fusion}).status());
  std::vector<VersionId> members;
  for (const Fusion::Member& member : fusion.members) {
    const SaliencyModel& model = *FindSaliencyModel(member.model);
    members.push_back({std::string(model.name), model.version});
  }
  return members;
}

ModelMembers CheckStoredPoints(std::string_view payload, std::span<const VersionId> /*pinned*/) {
  FOVEA_ASSIGN_OR_RETURN(const v1::RememberedPoints points, ParseStoredPoints(payload));
  FOVEA_RETURN_IF_ERROR(FromProto(points, kMaxRememberedPoints).status());
  return std::vector<VersionId>();
}

// For a kind that has no members, and whose parser checks everything.
template <auto kParse>
ModelMembers CheckParses(std::string_view payload, std::span<const VersionId> /*pinned*/) {
  FOVEA_RETURN_IF_ERROR(kParse(payload).status());
  return std::vector<VersionId>();
}

// Every field that is set.
std::string DescribeFusion(std::string_view payload) {
  v1::Fusion fusion;
  std::string text;
  if (fusion.ParseFromArray(payload.data(), static_cast<int>(payload.size())))
    google::protobuf::TextFormat::PrintToString(fusion, &text);
  return text;
}

std::string DescribeUnits(const KohonenMap& map) {
  return fmt::format("a Kohonen map of {} units", map.units().size());
}

std::string DescribeUnits(const SparseMap& map) {
  return fmt::format("a sparse map of {} broad and {} local units", map.broad().size(), map.local().size());
}

std::string Describe(const MotorMap& map) {
  constexpr std::array kUnitNames = {"degrees", "radians", "steps"};
  constexpr const char* kWays[2][2] = {{"right", "left"}, {"up", "down"}};
  const Device& device = map.device;
  std::string text = fmt::format("{}, for a view of {}x{} pixels\n",
                                 std::visit([](const auto& units) { return DescribeUnits(units); }, map.units),
                                 device.view.width, device.view.height);
  for (const int axis : {kPan, kTilt}) {
    const Joint& joint = device.joints[axis];
    text += fmt::format("{}: {:g} to {:g} {}, {} positive, at most {:g} a move\n", kJointNames[axis], joint.min,
                        joint.max, kUnitNames.at(static_cast<size_t>(device.unit)), kWays[axis][joint.reversed ? 1 : 0],
                        joint.max_step);
  }
  const cv::Matx22d slope = map.Jacobian() * (200.0 / device.view.width);
  return text + fmt::format(
                    "settles in {:g} s\n"
                    "100 pixels to the right take about pan {:.3g}, tilt {:.3g}\n"
                    "100 pixels down take about pan {:.3g}, tilt {:.3g}\n",
                    device.settle_seconds, slope(kPan, 0), slope(kTilt, 0), slope(kPan, 1), slope(kTilt, 1));
}

std::string Describe(const RankOrderModel& model) {
  std::string text = fmt::format("a face of {:.1f}x{:.1f} neurons\n", model.box.width, model.box.height);
  for (size_t i = 0; const char* name : {"left eye", "right eye", "mouth"}) {
    const cv::Point2f at = model.features[i++].offset - model.box.tl();
    text += fmt::format("{} at ({:.1f}, {:.1f})\n", name, at.x, at.y);
  }
  return text;
}

std::string Describe(const v1::RememberedPoints& points) {
  std::string text;
  for (const v1::RememberedPoint& point : points.points()) {
    text += fmt::format("({}, {}){}{}\n", point.x(), point.y(), point.label().empty() ? "" : " ", point.label());
  }
  return text;
}

template <auto kParse>
std::string DescribeParsed(std::string_view payload) {
  const auto model = kParse(payload);
  return model.ok() ? Describe(*model) : std::string(Message(model.status()));
}

constexpr std::array kKinds = {
    ModelKind{kFusionKind, CheckFusion, DescribeFusion},
    ModelKind{kPointsKind, CheckStoredPoints, DescribeParsed<ParseStoredPoints>},
    ModelKind{kMotorMapKind, CheckParses<ParseMotorMap>, DescribeParsed<ParseMotorMap>},
    ModelKind{kRankOrderKind, CheckParses<ParseRankOrder>, DescribeParsed<ParseRankOrder>},
    ModelKind{kTrajectoryKind, CheckParses<ParseTrajectoryModel>, DescribeParsed<ParseTrajectoryModel>},
};

}  // namespace

absl::StatusOr<Fusion> ParseFusion(std::string_view payload, std::span<const VersionId> pinned) {
  FOVEA_ASSIGN_OR_RETURN(const auto proto, ParsePayload<v1::Fusion>(payload, kMebibyte, "fusion"));
  Fusion fusion = FromProto(proto);
  for (size_t i = 0; i < std::min(fusion.members.size(), pinned.size()); ++i) {
    if (fusion.members[i].model == pinned[i].name) fusion.members[i].model = pinned[i].ToString();
  }
  return fusion;
}

absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload) {
  constexpr size_t kMaxBytesPerPoint = 21 << 10;
  return ParsePayload<v1::RememberedPoints>(payload, kMaxBytesPerPoint * kMaxRememberedPoints, "set of points");
}

absl::StatusOr<MotorMap> ParseMotorMap(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto map, ParsePayload<v1::MotorMap>(payload, kMebibyte, "motor map"));
  return FromProto(map);
}

absl::StatusOr<RankOrderModel> ParseRankOrder(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto model, ParsePayload<v1::RankOrderModel>(payload, 64 << 10, "rank-order network"));
  return FromProto(model);
}

absl::StatusOr<TrajectoryModel> ParseTrajectoryModel(std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const auto model, ParsePayload<v1::TrajectoryModel>(payload, kMebibyte, "trajectory model"));
  return FromProto(model);
}

absl::StatusOr<const ModelKind*> FindModelKind(std::string_view name) {
  const auto* const found = std::ranges::find(kKinds, name, &ModelKind::name);
  if (found != kKinds.end()) return found;
  return Error(kFailedPrecondition, "this fovea stores no models of the kind '{}'; use a newer fovea", name);
}

absl::Status CheckServable(const ModelCard& card, std::string_view payload) {
  FOVEA_ASSIGN_OR_RETURN(const ModelKind* kind, FindModelKind(card.kind));
  for (const VersionId& member : card.members) {
    if (HasBuiltInVersion(member)) continue;
    return Error(kFailedPrecondition,
                 "it is built on {}, which this fovea lacks; use the fovea that made it, or train it again",
                 member.ToString());
  }
  FOVEA_ASSIGN_OR_RETURN(const std::vector<VersionId> members, kind->check(payload, card.members));
  if (members != card.members) return InvalidArgument("the model does not record the members that it uses");
  return absl::OkStatus();
}

}  // namespace fovea
