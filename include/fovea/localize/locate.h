// Finding a remembered point again. Everything here is thread-safe, and points are searched for independently.
#pragma once

#include <optional>

#include "fovea/frame/map.h"
#include "fovea/localize/memory.h"

namespace fovea {

enum class LocateMethod {
  kVerified,  // Copes with rotation, zoom, slant, blur and lighting, and verifies each candidate by its surroundings.
  kPaper,     // Rao and Ballard's: the pixel with the nearest response vector.
};

struct LocateOptions {
  LocateMethod method = LocateMethod::kVerified;
  float min_confidence = 0.5F;  // A match with less is not `found`.
  bool thorough = true;  // If false, a search leaves out small sizes and strong slants, and fails several times sooner.

  absl::Status Validate() const;
};

struct Match {
  bool found = false;
  float confidence = 0;  // From 0 to 1.
  cv::Point2f position;  // In the displayed picture. If not found, the best guess, which is usually wrong.
  cv::Matx22f warp = cv::Matx22f::eye();  // The local affine map from the remembered gray view to the scene's.
};

// Searches the whole scene.
Match Locate(const RememberedPoint& point, const Scene& scene, const LocateOptions& options = {});

// Looks around `expected` first, which is many times faster, and searches the whole scene unless the point is
// there. The paper's method always searches the whole scene.
Match LocateNear(const RememberedPoint& point, const Scene& scene, cv::Point2f expected,
                 const LocateOptions& options = {});

// The same for the next frame of a video, given the answer to the frame before.
Match Follow(const RememberedPoint& point, const Scene& scene, const Match& previous,
             const LocateOptions& options = {});

// How near each pixel's response vector is to the point's, at the size of the gray view: 1 is identical, and 0 as far
// as the average pixel or farther. For kVerified the vectors are normalised for contrast, and the point's is turned and
// scaled as `match` says.
Map DistanceImage(const RememberedPoint& point, const Scene& scene, const Match& match, LocateMethod method);

}  // namespace fovea
