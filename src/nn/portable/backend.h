#pragma once

#include "src/nn/backend.h"

namespace fovea::nn {

// Runs every kind of layer, given a library's matrix product. Depthwise layers and rounding are done with Highway.
class PortableBackend : public Backend {
 public:
  std::unique_ptr<Kernel> Compile(const Weights& network, const Convolution& layer, const Tensor& source,
                                  const Tensor& result) override;
  size_t Bytes() const override;

 protected:
  // Sets `sums` to `patches` times the transpose of `weights`. Either all three hold floats, or they hold bytes of
  // either kind, signed bytes and 32-bit integers. The weights keep their address and values, so a packed copy may be
  // kept. Returns whether the product was vectorised.
  virtual bool Multiply(const cv::Mat& patches, const cv::Mat& weights, cv::Mat& sums) = 0;

 private:
  class Dense;
  class Depthwise;

  // A matrix in memory that each layer uses in turn. A whole vector may be read or written at its last element.
  class Scratch {
   public:
    cv::Mat As(int rows, int columns, int depth);
    size_t bytes() const { return memory_.total(); }

   private:
    cv::Mat1b memory_;
  };

  // The source with its zeros around it, and a column for each channel of each cell.
  cv::Mat Pad(const Convolution& layer, const Tensor& source, cv::Size result_size, int depth);

  Scratch padded_, patches_, sums_;
  size_t largest_patches_ = 0;  // In bytes.
};

}  // namespace fovea::nn
