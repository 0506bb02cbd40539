#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "fovea/nn/weights.h"
#include "src/nn/backend.h"

namespace fovea::nn {

// kFloat has the same weights and never rounds or clips what lies between the layers. It is for checking kInt8.
enum class Precision { kInt8, kFloat };

class Program;

// Runs a network on the calling thread, on inputs of any size. kInt8 gives the same result with every instruction set.
// Thread-safe.
class Network {
 public:
  // Kernels are compiled for each size of input. Those used last are kept, within these bounds.
  // oneDNN also caches the code of the last 1,024 kernels in the process, which these limits do not cover.
  static constexpr size_t kMaxIdlePrograms = 24;
  static constexpr size_t kMaxIdleBytes = 48 << 20;

  // The weights come from Weights::Parse.
  explicit Network(Weights weights, BackendMaker make_backend = MakeBackend);
  ~Network();

  // `input` holds bytes, in the network's number of channels, and is not empty. Gives each output layer's floats.
  std::vector<cv::Mat> Run(const cv::Mat& input, Precision precision = Precision::kInt8) const;

  // The same without a copy: `fill` writes every byte of an input of that size, in place.
  std::vector<cv::Mat> Run(cv::Size size, const std::function<void(cv::Mat&)>& fill, Precision precision) const;

  const Weights& weights() const { return weights_; }

  // The memory that is kept for later runs.
  size_t IdleBytes() const;

 private:
  std::unique_ptr<Program> Borrow(cv::Size size, Precision precision) const;
  void GiveBack(std::unique_ptr<Program> program) const;

  const Weights weights_;
  const BackendMaker make_backend_;
  mutable std::mutex mutex_;
  mutable std::list<std::unique_ptr<Program>> idle_;  // The one used last is first.
};

}  // namespace fovea::nn
