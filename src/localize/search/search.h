// Proposing positions for a point, and verifying the most promising.
#pragma once

#include "fovea/localize/memory.h"
#include "src/localize/sampling.h"

namespace fovea::localize {

struct Alignment {
  Pose pose;                 // From offsets in the remembered gray view to pixels of the scene.
  float gradient_score = 0;  // See GradientCorrelation() and IntensityCorrelation().
  float intensity_score = 0;
  float core_score = 0;  // See CoreCorrelation(). Only if asked for.
};

// Lucas-Kanade: refines the affine pose `start` by at most `steps` Gauss-Newton steps, allowing for brightness and
// contrast. The window's samples are `spacing` remembered pixels apart. The scores are 0 if the fit diverges.
Alignment Align(const Appearance& appearance, const Pyramid& scene, const Pose& start, float spacing, int steps,
                bool with_core);

struct ScoredPose {
  Pose pose;
  float confidence = 0;
  // The mean over all windows. It tells the true position from a look-alike that is as good close up.
  float support = 0;
};

// Checks a pose against the point's surroundings, by aligning windows of several sizes. It starts with the window whose
// samples are about `spacing` remembered pixels apart, so a pose that this rules out costs little.
ScoredPose Verify(const Appearance& appearance, const Scene& scene, const Pose& start, float spacing);

// Returns the best of `best` and what it finds in the whole scene. See LocateOptions::thorough.
ScoredPose SearchScene(const RememberedPoint& point, const Scene& scene, ScoredPose best, bool thorough);

// The same within about 60 pixels of `centre`, and farther for coarse detail.
ScoredPose SearchAround(const RememberedPoint& point, const Scene& scene, cv::Point2f centre, ScoredPose best);

// The paper's method: the pixel with the nearest response vector.
ScoredPose NearestResponse(const Appearance& appearance, const Scene& scene);

}  // namespace fovea::localize
