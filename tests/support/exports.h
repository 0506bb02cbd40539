// Exported models, made without a server. A test that includes this links fovea_wire.
#pragma once

#include <google/protobuf/text_format.h>

#include "fovea/v1/common.pb.h"
#include "src/store/export_file.h"

namespace fovea {

// From Protobuf's text format.
inline LoadedVersion FusionVersion(const std::string& text, std::string summary = "") {
  v1::Fusion fusion;
  if (!google::protobuf::TextFormat::ParseFromString(text, &fusion)) throw std::runtime_error("not a fusion: " + text);
  LoadedVersion loaded{{.id = {"source", 1}, .card = {.kind = "fusion", .summary = std::move(summary)}},
                       fusion.SerializeAsString()};
  for (const v1::Fusion::Member& member : fusion.members()) loaded.version.card.members.push_back({member.model(), 1});
  return loaded;
}

// A fusion that gives the maps of this one model.
inline LoadedVersion FusionOfOne(const std::string& model, std::string summary = "") {
  return FusionVersion("members { model: '" + model + "' weight: 1 }", std::move(summary));
}

// With checksums that fit, whatever the test has changed.
inline std::string ExportOf(LoadedVersion loaded) {
  loaded.version.payload_bytes = std::ssize(loaded.payload);
  loaded.version.payload_sha256 = Sha256(loaded.payload);
  return EncodeExport(std::move(loaded));
}

}  // namespace fovea
