#pragma once

#include <vector>

#include <dnnl.hpp>

#include "src/nn/kernel.h"
#include "src/nn/network.h"

namespace fovea::nn {

// A network compiled for one size of input, with all the memory of a run. For one thread at a time.
class Program {
 public:
  Program(const Weights& weights, cv::Size size, Precision precision);

  bool IsFor(cv::Size size, Precision precision) const { return size == size_ && precision == precision_; }
  size_t bytes() const { return bytes_; }

  std::vector<cv::Mat> Run(const std::function<void(cv::Mat&)>& fill);

 private:
  void PlaceTensors();

  const Weights& weights_;
  cv::Size size_;
  Precision precision_;
  dnnl::stream stream_;
  std::vector<cv::Mat1b> buffers_;
  std::vector<Tensor> tensors_;  // They lie in `buffers_`.
  std::vector<Kernel> kernels_;
  size_t bytes_ = 0;
};

}  // namespace fovea::nn
