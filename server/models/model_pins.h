#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "fovea/v1/common.pb.h"

namespace fovea {

// The versions that one call holds on to. For each model, load what Reference() says, and then Add() it.
class ModelPins {
 public:
  using List = google::protobuf::RepeatedPtrField<v1::PinnedModel>;

  // `earlier` are those of the call that this one takes over from.
  explicit ModelPins(List earlier = {}) : earlier_(std::move(earlier)) {}

  // What to load for the next model of this role: the version that the earlier call had, or else `asked`, which is
  // empty for the default. InvalidArgument if the earlier call had another model than the one asked for.
  absl::StatusOr<std::string> Reference(v1::ModelRole role, const std::string& asked) const;

  // `version` is name@number. FailedPrecondition if it had other content in the earlier call.
  absl::Status Add(v1::ModelRole role, const std::string& version, const std::string& sha256);

  // For a model that came with the request, and so has no version.
  void AddName(std::string name) { names_.Add(std::move(name)); }

  const List& list() const { return pinned_; }
  const google::protobuf::RepeatedPtrField<std::string>& names() const { return names_; }

 private:
  const v1::PinnedModel* NextEarlier(v1::ModelRole role) const;

  List earlier_;
  List pinned_;
  google::protobuf::RepeatedPtrField<std::string> names_;
};

}  // namespace fovea
