#pragma once

#include "client/head/simulation.h"

namespace fovea {

struct CurvePoint {
  uint32_t run;
  Accuracy accuracy;
};

std::string LearningCurveSvg(const std::vector<CurvePoint>& curve);

// The stream's map: at each place of the view, an arrow for the move that it would command.
absl::StatusOr<std::string> MapArrowsSvg(CalibrateStream& stream, const HeadOptions& head);

// The head's latest moves, on the picture that it looks at.
absl::StatusOr<std::string> HeadPathPng(SimulatedHead& head);

}  // namespace fovea
