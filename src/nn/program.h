#pragma once

#include <vector>

#include "src/nn/backend.h"
#include "src/nn/network.h"

namespace fovea::nn {

// A network compiled for one size of input, with all the memory of a run. For one thread at a time.
class Program {
 public:
  Program(const Weights& weights, cv::Size size, Precision precision, std::unique_ptr<Backend> backend);

  bool IsFor(cv::Size size, Precision precision) const { return size == size_ && precision == precision_; }
  size_t bytes() const { return bytes_ + backend_->Bytes(); }

  std::vector<cv::Mat> Run(const std::function<void(cv::Mat&)>& fill);

  // After a run in kInt8: whether every layer used vector instructions.
  bool IsVectorised() const;

 private:
  void PlaceTensors();

  const Weights& weights_;
  cv::Size size_;
  Precision precision_;
  std::unique_ptr<Backend> backend_;
  std::vector<cv::Mat1b> buffers_;
  std::vector<Tensor> tensors_;  // They lie in `buffers_`.
  std::vector<std::unique_ptr<Kernel>> kernels_;
  size_t bytes_ = 0;
};

}  // namespace fovea::nn
