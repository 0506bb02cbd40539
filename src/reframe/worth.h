// The steps of Weigh(). Each adds things to a moment that has its gaze, with worths that are counted against that of
// all the gaze, which is 1. The numbers are chosen on training clips.
#pragma once

#include "src/reframe/moment.h"

namespace fovea::reframe {

inline constexpr float kFollowedWorth = 8;

void WeighHeads(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment);

// After the heads.
void WeighLines(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment);

// People do read captions and tickers, but that says nothing of where the subject is.
void DisregardOverlays(const CropScene& scene, Map& density);

// After the heads.
void WeighFigures(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment);

// After the heads, the lines and the figures.
void WeighPeaks(const Map& density, cv::Size picture, const cv::Rect2f& area, Moment& moment);

void WeighBallsAndFollowed(const CropScene& scene, Moment& moment);

}  // namespace fovea::reframe
