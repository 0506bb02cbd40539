// The six classic models, step by step as their authors' programs run them. Slow; they judge the product's models.
#pragma once

#include <array>
#include <string_view>

#include "fovea/frame/frame.h"

namespace fovea::reference {

cv::Mat1d Achanta(const FrameWindow& window);
cv::Mat1d Context(const FrameWindow& window);
cv::Mat1d Wavelet(const FrameWindow& window);
cv::Mat1d Gbvs(const FrameWindow& window);
cv::Mat1d RandomSurround(const FrameWindow& window);
cv::Mat1d Pqft(const FrameWindow& window);

// GBVS's optional channels between the last two frames, with the product's allowance for noise.
cv::Mat1d GbvsFlicker(const FrameWindow& window);
cv::Mat1d GbvsMotion(const FrameWindow& window);

struct Model {
  std::string_view name;  // That of the product's model.
  cv::Mat1d (*compute)(const FrameWindow& window);
};

inline constexpr std::array kModels = {
    Model{"achanta", Achanta},
    Model{"context", Context},
    Model{"wavelet", Wavelet},
    Model{"gbvs", Gbvs},
    Model{"random-surround", RandomSurround},
    Model{"pqft", Pqft},
};
inline constexpr std::array kChangeModels = {Model{"gbvs-flicker", GbvsFlicker}, Model{"gbvs-motion", GbvsMotion}};

// The correlation of a map, enlarged bilinearly, with the reference's.
double Likeness(const cv::Mat1f& map, const cv::Mat1d& expected);

}  // namespace fovea::reference
