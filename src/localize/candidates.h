#pragma once

#include <span>

#include "src/localize/landmarks.h"

namespace fovea::localize {

// Where a point would be if one of its landmarks and a blob of the scene were the same thing.
struct Candidate {
  Pose pose;        // Takes steps from the point, in the remembered gray view, to the scene's.
  float step;       // The size of the landmark's pixels in the remembered view.
  float likeness;   // The cosine between the two signatures.
  float votes = 0;  // Its own, and those of the candidates that agree with it.

  // Whether both would lead an alignment to the same place.
  bool AgreesWith(const Pose& other) const;
};

// Adds a candidate for each landmark: the blob most like it, on the scene's levels from `first` to before `last`.
void Propose(const Landmarks& landmarks, const Scene& scene, int first, int last, std::vector<Candidate>& candidates);

// Counts the votes and puts the most promising first.
void Rank(std::vector<Candidate>& candidates);

}  // namespace fovea::localize
