// What scenes and points derive from their pixels, each part when it is first needed.
#pragma once

#include <mutex>

#include "fovea/localize/memory.h"
#include "src/localize/response.h"
#include "src/localize/search/landmarks.h"

namespace fovea::localize {

template <typename Value>
class Lazy {
 public:
  template <typename Make>
  const Value& Get(const Make& make) {
    std::call_once(made_, [&] { value_ = make(); });
    return value_;
  }

 private:
  std::once_flag made_;
  Value value_;
};

struct SceneCache {
  std::array<Lazy<KeypointIndex>, kSceneLevels> levels;
  Lazy<ResponseMaps> responses;
};

struct PointCache {
  Appearance appearance;
  float texture = 0;
  std::array<Lazy<Landmarks>, kViewSets> landmarks;
};

}  // namespace fovea::localize
