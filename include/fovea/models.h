// Where an analysis finds its models. A model is named as "name", "name@version" or "name@alias".
#pragma once

#include <filesystem>
#include <memory>

namespace fovea {

class Catalogue;

// The built-in models, and perhaps the stored ones of a state folder. Thread-safe; copies are cheap.
class ModelSource {
 public:
  // The built-in models alone. It never touches the disk.
  ModelSource();

  // Also the models that fovea has trained or imported in this state folder. The folder is only read, and only when a
  // stored model is asked for; a server may use it at the same time. Empty means the user's own: $FOVEA_STATE, else
  // fovea in the XDG data folder.
  static ModelSource StateFolder(const std::filesystem::path& folder = {});

  const Catalogue& catalogue() const { return *catalogue_; }

 private:
  explicit ModelSource(std::shared_ptr<const Catalogue> catalogue) : catalogue_(std::move(catalogue)) {}

  std::shared_ptr<const Catalogue> catalogue_;
};

}  // namespace fovea
