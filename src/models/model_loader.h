#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "fovea/fusion/fusion.h"
#include "fovea/v1/points.pb.h"
#include "src/face/rank_order.h"
#include "src/models/catalogue.h"
#include "src/saccade/controller.h"
#include "src/text/text_detector.h"
#include "src/trajectory/anticipator.h"

namespace fovea {

// Each reads the payload of a stored kind, and refuses one with fields that this build does not know.
absl::StatusOr<v1::RememberedPoints> ParseStoredPoints(std::string_view payload);
absl::StatusOr<MotorMap> ParseMotorMap(std::string_view payload);
absl::StatusOr<RankOrderModel> ParseRankOrder(std::string_view payload);
absl::StatusOr<TrajectoryModel> ParseTrajectoryModel(std::string_view payload);
// A member that names no version gets the one that the model's card has `pinned`.
absl::StatusOr<Fusion> ParseFusion(std::string_view payload, std::span<const VersionId> pinned);

template <typename Loaded>
struct Versioned {
  VersionId id;
  Loaded model;  // A copy: what happens to the version later does not affect it.
};

// Loads the models of one stream, and pins each by its role, version and checksum. An empty name means the role's
// default. A model of another kind is InvalidArgument. Not thread-safe.
class ModelLoader {
 public:
  using Pins = google::protobuf::RepeatedPtrField<v1::PinnedModel>;

  // `earlier` are the pins of the stream that this one resumes, whose versions it then loads again. Asking for another
  // model is InvalidArgument, and a version whose content has changed FailedPrecondition.
  explicit ModelLoader(const Catalogue& catalogue, Pins earlier = {})
      : catalogue_(&catalogue), earlier_(std::move(earlier)) {}

  // A fusion that comes with the options is listed, but has no version to pin.
  absl::StatusOr<Fusion> LoadFusion(const std::variant<std::string, Fusion>& choice);
  absl::StatusOr<Versioned<std::shared_ptr<const FaceDetector>>> LoadFaceDetector(const std::string& name);
  // The detector lives as long as the process.
  absl::StatusOr<Versioned<const TextDetector*>> LoadTextDetector(const std::string& name);
  absl::StatusOr<v1::RememberedPoints> LoadPoints(const std::string& name);
  absl::StatusOr<Versioned<std::shared_ptr<const TrajectoryModel>>> LoadTrajectoryModel(const std::string& name);
  // The controller is restricted to `head`, if that is set.
  absl::StatusOr<Versioned<SaccadeController>> LoadMotorMap(const std::string& name, const std::optional<Device>& head);

  // In the order of loading.
  const Pins& pins() const { return pins_; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  absl::StatusOr<LoadedVersion> LoadAndPin(v1::ModelRole role, const std::string& name,
                                           std::string_view default_name = "");
  const v1::PinnedModel* NextEarlier(v1::ModelRole role) const;

  const Catalogue* catalogue_;
  Pins earlier_;
  Pins pins_;
  std::vector<std::string> names_;
};

}  // namespace fovea
