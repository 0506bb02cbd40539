// A ball in play is on its own. Heads, hands and shoes are as round, but a body moves with them.
// `contrast` is the oval's mean change from the backdrop, and all answers are from 0 to 1.
#pragma once

#include "src/ball/detect/background_model.h"

namespace fovea {

// The share of what closely surrounds the oval that has changed about as much.
float Crowding(const BackgroundModel& backdrop, const Oval& oval, float contrast);

// The share of a wider neighbourhood that has changed at all.
float Bustle(const BackgroundModel& backdrop, const Oval& oval);

// How much the oval differs from what adjoins it, on the side where that is least. A hand has an arm of its own colour.
float Apartness(const ColourPlanes& picture, const Oval& oval, float contrast);

}  // namespace fovea
