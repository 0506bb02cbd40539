#pragma once

#include <memory>
#include <string_view>

#include <opencv2/core/mat.hpp>

namespace fovea {

// Rows of a PNG, filtered and deflated. They need no other rows and end on a whole byte, so bands can be joined.
struct PngBand {
  explicit PngBand(const cv::Mat3b& rgb);

  std::string_view packed() const { return {reinterpret_cast<const char*>(memory.get()), packed_length}; }

  std::unique_ptr<uint8_t[]> memory;
  size_t packed_length = 0;
  size_t filtered_length = 0;
  uint32_t checksum = 1;  // Of the filtered rows.
};

}  // namespace fovea
