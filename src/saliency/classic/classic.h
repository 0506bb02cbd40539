// The six classic models, as SaliencyModel::compute. docs/models.md has their sources and their shortcuts.
#pragma once

#include "fovea/frame/frame.h"
#include "fovea/frame/map.h"

namespace fovea::saliency {

Map Achanta(const FrameWindow& window);
Map Context(const FrameWindow& window);
Map Wavelet(const FrameWindow& window);
Map Gbvs(const FrameWindow& window);
Map RandomSurround(const FrameWindow& window);
Map Pqft(const FrameWindow& window);

}  // namespace fovea::saliency
