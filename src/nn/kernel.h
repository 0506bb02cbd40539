#pragma once

#include <unordered_map>

#include <dnnl.hpp>

#include "src/nn/network.h"

namespace fovea::nn {

const dnnl::engine& Cpu();

// Cells row by row, with each cell's channels together.
struct Tensor {
  cv::Size size;
  int channels = 0;
  dnnl::memory::data_type type = dnnl::memory::data_type::f32;
  uint8_t* data = nullptr;

  size_t CellBytes() const { return channels * dnnl::memory::data_type_size(type); }
  size_t Bytes() const { return size.area() * CellBytes(); }
};

// One layer as oneDNN runs it, from one tensor to another. With a shortcut, it adds to what the result holds.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Weights& network, const Convolution& layer, const Tensor& source, const Tensor& result,
         dnnl::stream& stream);

  void Run(const dnnl::stream& stream) const { convolution_.execute(stream, arguments_); }
  size_t Bytes() const;

 private:
  dnnl::convolution_forward convolution_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

}  // namespace fovea::nn
