#include "src/dense/dense.h"

#include <cstring>

#include <opencv2/core.hpp>

#include "src/built_in/versions.h"

namespace fovea::dense {

void ReadBuiltIn(std::string_view model, std::span<std::byte> floats) {
  const std::string_view file = FilesOfVersion(model, NewestVersion(model)).at(0);
  CV_Assert(2 * file.size() == floats.size());
  cv::Mat halves(1, static_cast<int>(file.size() / 2), CV_16F);
  std::memcpy(halves.data, file.data(), file.size());
  halves.convertTo(cv::Mat(halves.size(), CV_32F, floats.data()), CV_32F);
}

}  // namespace fovea::dense
