#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "src/store/names.h"

namespace fovea {

using WallTime = std::chrono::sys_time<std::chrono::microseconds>;
using Scores = std::map<std::string, double>;

// A version's metadata, as its maker gave it. It travels with an export.
struct ModelCard {
  std::string kind;                // Tells how to read the payload.
  std::vector<VersionId> members;  // The versions that it is built on; at most 256.
  std::string summary;             // How it was trained: lines of UTF-8, at most 64 KiB.
  Scores scores;                   // At most 256, with names of at most 128 bytes.

  absl::Status Validate() const;
  bool operator==(const ModelCard&) const = default;
};

// All about a version but its payload. None of it ever changes.
struct Version {
  VersionId id;
  ModelCard card;
  int64_t parent = 0;  // The version of the same model that it succeeded, or 0.
  WallTime created;
  int64_t payload_bytes = 0;
  std::string payload_sha256;  // In hexadecimal.

  bool operator==(const Version&) const = default;
};

struct LoadedVersion {
  Version version;
  std::string payload;
};

// In hexadecimal.
std::string Sha256(std::string_view bytes);

}  // namespace fovea
