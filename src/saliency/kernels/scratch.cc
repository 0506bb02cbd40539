#include "src/saliency/kernels/scratch.h"

#include <algorithm>
#include <vector>

namespace fovea::saliency {
namespace {

thread_local std::vector<Map> buffers;
thread_local size_t lent = 0;

}  // namespace

Scratch::Scratch() : lent_before_(lent) {}

Scratch::~Scratch() { lent = lent_before_; }

Map Scratch::Take(cv::Size size) {
  if (lent == buffers.size()) buffers.emplace_back();
  Map& buffer = buffers[lent++];
  if (buffer.cols < size.area()) buffer.create(1, size.area());
  return {size.height, size.width, buffer.ptr<float>()};
}

Map Scratch::Zeros(cv::Size size) {
  Map map = Take(size);
  std::fill_n(map[0], size.area(), 0.F);
  return map;
}

}  // namespace fovea::saliency
