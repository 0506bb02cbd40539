#pragma once

#include "src/built_in/versions.h"
#include "src/nn/network.h"
#include "src/text/line_linking.h"
#include "src/text/text_detector.h"

namespace fovea {

// A fully convolutional network that predicts, for each cell of 8 by 4 pixels, whether the middle of a line runs
// through it, and that line's height and ends. models/learned-text.md is its card.
class LearnedTextDetector : public TextDetector {
 public:
  // The weights have the inputs and outputs of training/text/design.py.
  explicit LearnedTextDetector(nn::Weights weights) : network_(std::move(weights)) {}

  std::vector<TextLine> Detect(const cv::Mat1b& picture, float min_score) const override;
  float smallest_line() const override { return 8; }
  float default_min_score() const override { return 0.8F; }

 private:
  std::vector<LinkedLine> LinesAtOneSize(const cv::Mat1b& picture) const;

  nn::Network network_;
};

inline constexpr std::string_view kLearnedTextName = "learned-text";  // The default text model.

// With the built-in weights of a version, which must exist.
const LearnedTextDetector& LearnedText(int version = NewestVersion(kLearnedTextName));

}  // namespace fovea
