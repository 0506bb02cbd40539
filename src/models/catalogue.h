#pragma once

#include <functional>
#include <string>

#include "fovea/v1/common.pb.h"
#include "src/store/store.h"

namespace fovea {

// Optional steps between a catalogue and its store, such as a cache for when a shared database is down.
struct StoreHooks {
  std::function<absl::StatusOr<LoadedVersion>(const Store&, const ModelReference&)> load;
  std::function<absl::Status()> health;
};

// The built-in models and the stored ones, under one set of names. Thread-safe. Calls may block on the store, so they
// belong on workers. One that concerns only built-in models never touches the store.
class Catalogue {
 public:
  explicit Catalogue(Store store, StoreHooks hooks = {}) : hooks_(std::move(hooks)), store_(std::move(store)) {}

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
  StoreHooks hooks_;  // They may own what the store uses, so they outlive it.
  Store store_;
};

}  // namespace fovea
