#include "server/models/face_models.h"

#include "fovea/base/status.h"
#include "server/models/payload.h"
#include "src/face/learned_faces.h"
#include "src/payload/face.h"
#include "src/payload/rank_order.h"

namespace fovea {
namespace {

absl::StatusOr<RankOrderModel> ParseRankOrder(std::string_view payload) {
  constexpr size_t kMaxBytes = 64 << 10;
  v1::RankOrderModel model;
  FOVEA_RETURN_IF_ERROR(ParsePayload(payload, kMaxBytes, "rank-order network", model));
  return FromProto(model);
}

}  // namespace

absl::StatusOr<std::vector<VersionId>> CheckRankOrder(std::string_view payload) {
  FOVEA_RETURN_IF_ERROR(ParseRankOrder(payload).status());
  return std::vector<VersionId>();
}

std::string DescribeRankOrder(std::string_view payload) {
  const absl::StatusOr<RankOrderModel> model = ParseRankOrder(payload);
  if (!model.ok()) return std::string(Message(model.status()));
  std::string text = fmt::format("a face of {:.1f}x{:.1f} neurons\n", model->box.width, model->box.height);
  for (size_t i = 0; const char* name : {"left eye", "right eye", "mouth"}) {
    const cv::Point2f at = model->features[i++].offset - model->box.tl();
    text += fmt::format("{} at ({:.1f}, {:.1f})\n", name, at.x, at.y);
  }
  return text;
}

std::string BuiltInRankOrderPayload() { return BuiltInRankOrder().SerializeAsString(); }

absl::StatusOr<NamedFaceModel> LoadFaceModel(const Catalogue& catalogue, std::string_view reference) {
  const absl::StatusOr<LoadedVersion> loaded = catalogue.Load(reference.empty() ? kDefaultFaceModel : reference);
  if (absl::IsNotFound(loaded.status())) {
    return NotFound("{} (built-in face models: {}, {})", Message(loaded.status()), kLearnedFacesName, kRankOrderName);
  }
  FOVEA_RETURN_IF_ERROR(loaded.status());
  const auto& [version, payload] = *loaded;
  const std::string name = version.id.ToString();
  if (version.id.name == kLearnedFacesName) return NamedFaceModel{name, {std::shared_ptr<void>(), &LearnedFaces()}};
  FOVEA_RETURN_IF_ERROR(CheckKind(version, kRankOrderKind, "a face model"));
  const absl::StatusOr<RankOrderModel> model = ParseRankOrder(payload);
  FOVEA_RETURN_IF_ERROR(WithContext(model.status(), name));
  return NamedFaceModel{name, std::make_shared<const RankOrderDetector>(*model), version.payload_sha256};
}

absl::StatusOr<FaceFinder> OpenFaces(const v1::FaceOptions& options, FaceUse use, const Catalogue& catalogue,
                                     ModelPins& pins) {
  FOVEA_ASSIGN_OR_RETURN(FaceFinderOptions settings, FromProto(options));
  FOVEA_ASSIGN_OR_RETURN(const std::string reference, pins.Reference(v1::MODEL_ROLE_FACES, options.model()));
  FOVEA_ASSIGN_OR_RETURN(const NamedFaceModel model, LoadFaceModel(catalogue, reference));
  FOVEA_RETURN_IF_ERROR(pins.Add(v1::MODEL_ROLE_FACES, model.name, model.sha256));
  if (use.stills) settings.smallest_face = settings.smallest_face.value_or(0);
  settings.explain = use.explain;
  if (settings.explain && dynamic_cast<const RankOrderDetector*>(model.detector.get()) == nullptr) {
    return InvalidArgument("{} has no spikes to explain; choose {} or a trained model", model.name, kRankOrderName);
  }
  return FaceFinder(model.detector, settings);
}

}  // namespace fovea
