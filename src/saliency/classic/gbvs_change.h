// GBVS's two channels that look at time, as SaliencyModel::compute. Both give zeros where nothing changes.
#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea::saliency {

Map GbvsFlicker(const FrameWindow& window);
Map GbvsMotion(const FrameWindow& window);

}  // namespace fovea::saliency
