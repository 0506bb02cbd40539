// Face models, built in and stored.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/v1/face.pb.h"
#include "server/models/catalogue.h"
#include "server/models/model_pins.h"
#include "src/face/face_finder.h"

namespace fovea {

inline constexpr std::string_view kRankOrderKind = "rank-order";
inline constexpr std::string_view kRankOrderName = "rank-order";
inline constexpr std::string_view kFaceNetworkKind = "face-network";  // Built in only.
inline constexpr std::string_view kLearnedFacesName = "learned-faces";
inline constexpr std::string_view kDefaultFaceModel = kLearnedFacesName;

// As ModelKind has them.
absl::StatusOr<std::vector<VersionId>> CheckRankOrder(std::string_view payload);
std::string DescribeRankOrder(std::string_view payload);

std::string BuiltInRankOrderPayload();

struct NamedFaceModel {
  std::string name;  // name@version.
  std::shared_ptr<const FaceDetector> detector;
  std::string sha256;  // Of its payload, if it has one.
};

// Pins the version. An empty reference means the default.
absl::StatusOr<NamedFaceModel> LoadFaceModel(const Catalogue& catalogue, std::string_view reference);

struct FaceUse {
  bool stills = false;  // They are searched at their full size, unless the options say otherwise.
  bool explain = false;
};

absl::StatusOr<FaceFinder> OpenFaces(const v1::FaceOptions& options, FaceUse use, const Catalogue& catalogue,
                                     ModelPins& pins);

}  // namespace fovea
