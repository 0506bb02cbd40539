// What runs a network's layers. A build holds one back end: onednn/ on x86-64, and ruy/ on arm64.
#pragma once

#include <memory>

#include <opencv2/core/mat.hpp>

#include "fovea/nn/weights.h"

namespace fovea::nn {

// Cells row by row, with each cell's channels together.
struct Tensor {
  cv::Size size;
  int channels = 0;
  int depth = CV_32F;  // Or CV_8U or CV_8S.
  uint8_t* data = nullptr;

  size_t CellBytes() const { return static_cast<size_t>(channels) * CV_ELEM_SIZE1(depth); }
  size_t Bytes() const { return size.area() * CellBytes(); }
};

// One layer, from one tensor to another. With a shortcut, it adds to what the result holds.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual void Run() = 0;
  virtual size_t Bytes() const = 0;

  // After a run on bytes: false if the library fell back on its plain loops.
  virtual bool IsVectorised() const = 0;
};

// Makes the kernels of one program, and holds what they share. It outlives them, and they run one at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  // Thread-safe.
  virtual std::unique_ptr<Kernel> Compile(const Weights& network, const Convolution& layer, const Tensor& source,
                                          const Tensor& result) = 0;

  // The memory that the kernels share.
  virtual size_t Bytes() const = 0;
};

using BackendMaker = std::unique_ptr<Backend> (*)();

std::unique_ptr<Backend> MakeBackend();

// Turns off the library's aids for profilers, in the whole process.
void DisableProfilingAids();

}  // namespace fovea::nn
