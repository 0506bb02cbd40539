#pragma once

#include "fovea/frame/map.h"

namespace fovea::saliency {

// Logits with the video network's answer worked in, to a `share` from 0 to 1. The answer is half as fine, and holds a
// gain and an offset.
Map WithVideoAnswer(const Map& logits, const cv::Mat& answer, double share);

// The saliency on a grid of `size`, from the logits of the cells `inside`. The pull to the centre is that
// of a picture of `extent` cells. It has a peak of 1.
Map LearnedSaliency(const Map& logits, double video_share, cv::Rect inside, cv::Size2f extent, cv::Size size);

}  // namespace fovea::saliency
