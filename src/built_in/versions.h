// The versions of the built-in models, and their files, as models/versions.cmake lists them.
#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace fovea {

// A model has every version from 1 to this. One that is not listed has only the first.
int NewestVersion(std::string_view model);

// The contents of a version's files, in the order of its line.
using VersionFiles = std::vector<std::string_view>;
VersionFiles FilesOfVersion(std::string_view model, int version);

// What each version of a model is made into, when it is first asked for. Thread-safe.
template <typename Made>
class PerVersion {
 public:
  using Make = Made (*)(const VersionFiles& files);

  // `model` must outlive this.
  PerVersion(std::string_view model, Make make) : model_(model), make_(make), slots_(NewestVersion(model)) {}

  // The version must exist.
  const Made& Get(int version) const {
    Slot& slot = slots_.at(version - 1);
    const std::scoped_lock lock(slot.mutex);
    // std::make_unique would need a type that can be moved.
    if (!slot.made) slot.made.reset(new Made(make_(FilesOfVersion(model_, version))));
    return *slot.made;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<const Made> made;
  };

  std::string_view model_;
  Make make_;
  mutable std::vector<Slot> slots_;
};

}  // namespace fovea
