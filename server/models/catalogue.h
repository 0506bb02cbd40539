#pragma once

#include <string>

#include "fovea/fusion/fusion.h"
#include "fovea/v1/common.pb.h"
#include "server/options.h"
#include "src/store/store.h"

namespace fovea {

struct NamedFusion {
  std::string name;  // name@version, or "custom-fusion".
  Fusion fusion;
  std::string sha256;  // Of its payload, if it has one.
};

// The built-in models and the stored ones, under one set of names. Thread-safe. Calls may block on the store, so they
// belong on workers. One that concerns only built-in models never touches the store.
class Catalogue {
 public:
  explicit Catalogue(const ServerOptions& options);

  // The model that a client asks for. The result is a copy: what happens to the version later does not affect it.
  absl::StatusOr<NamedFusion> ResolveModel(const v1::SaliencyModel& model) const;

  // Add(), with the members that the fusion names.
  absl::StatusOr<Version> AddFusion(std::string name, const v1::Fusion& fusion, std::string summary, Scores scores,
                                    std::string request_id);

  // As the Store's calls of the same names. Add() refuses what this build could not serve.
  absl::StatusOr<Version> Add(const NewVersion& addition, const WriteGuard& guard);
  absl::Status CheckCanAdd(std::string_view name, std::string_view kind, const WriteGuard& guard = {});
  absl::StatusOr<Model> GetModel(std::string_view name) const;
  absl::StatusOr<LoadedVersion> Load(std::string_view reference) const;
  absl::StatusOr<std::vector<Model>> ListModels(std::string_view after, int limit) const;
  absl::StatusOr<std::vector<Version>> ListVersions(std::string_view name, int64_t after, int limit) const;

  // For aliases and deletions. FailedPrecondition if the model is built in.
  absl::StatusOr<Store*> StoreToChange(std::string_view name);

  // Why the store cannot be used, if it cannot. It does not wait for a shared database.
  absl::Status StoreHealth() const;

 private:
  std::shared_ptr<class StoreWatcher> watcher_;  // Null for a state folder.
  Store store_;
};

// InvalidArgument unless the version is of this kind. `wanted` says so in the user's words, as in "a motor map".
absl::Status CheckKind(const Version& version, std::string_view kind, std::string_view wanted);

}  // namespace fovea
