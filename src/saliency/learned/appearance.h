#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"
#include "src/nn/network.h"

namespace fovea::saliency {

// What one picture shows, for each cell of View::k88 that was looked at.
struct Appearance {
  Map logits;  // The logarithm of the gaze density over the uniform one, without any pull to the centre.
  Map faces;   // From 0 to 1.
};

Appearance ReadAppearance(const Frame& frame, cv::Rect cells, const nn::Network& network, nn::Precision precision);

}  // namespace fovea::saliency
