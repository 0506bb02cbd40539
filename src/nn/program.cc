#include "src/nn/program.h"

#include <algorithm>
#include <cstring>

#include <opencv2/core/utility.hpp>

#include "src/base/parallel.h"

namespace fovea::nn {
namespace {

int DepthOf(Activation activation, Precision precision) {
  if (precision == Precision::kFloat || activation == Activation::kOutput) return CV_32F;
  return activation == Activation::kRelu ? CV_8U : CV_8S;
}

// For each tensor, the last one that is made from it.
std::vector<int> LastUses(const Weights& weights) {
  const int count = static_cast<int>(weights.layers.size()) + 1;
  std::vector<int> last(count);
  for (int tensor = 1; tensor < count; ++tensor) {
    const Convolution& layer = weights.layers[tensor - 1];
    last[tensor] = tensor;
    last[layer.source] = tensor;
    if (layer.shortcut != -1) last[layer.shortcut] = tensor;
  }
  return last;
}

void RepeatCells(const Tensor& coarse, int factor, const Tensor& fine) {
  if (factor == 1) {
    std::memcpy(fine.data, coarse.data, fine.Bytes());
    return;
  }
  const size_t cell = fine.CellBytes(), row = fine.size.width * cell;
  for (int y = 0; y < fine.size.height; ++y) {
    uint8_t* to = fine.data + y * row;
    if (y % factor != 0) {
      std::memcpy(to, to - row, row);
      continue;
    }
    const uint8_t* from = coarse.data + cell * (y / factor) * coarse.size.width;
    for (int x = 0; x < fine.size.width; ++x) std::memcpy(to + x * cell, from + x / factor * cell, cell);
  }
}

cv::Mat MatOf(const Tensor& tensor) { return {tensor.size, CV_MAKETYPE(tensor.depth, tensor.channels), tensor.data}; }

}  // namespace

Program::Program(const Weights& weights, cv::Size size, Precision precision, std::unique_ptr<Backend> backend)
    : weights_(weights), size_(size), precision_(precision), backend_(std::move(backend)) {
  PlaceTensors();
  kernels_.resize(weights.layers.size());
  ParallelFor(static_cast<int>(kernels_.size()), [&](int i) {
    const Convolution& layer = weights.layers[i];
    kernels_[i] = backend_->Compile(weights, layer, tensors_[layer.source], tensors_[i + 1]);
  });
  for (const auto& kernel : kernels_) bytes_ += kernel->Bytes();
}

bool Program::IsVectorised() const { return std::ranges::all_of(kernels_, &Kernel::IsVectorised); }

// A tensor takes over the buffer of one that is no longer needed, so that a run stays in the CPU's cache.
void Program::PlaceTensors() {
  struct Slot {
    size_t bytes = 0;
    int needed_until = -1;
  };
  std::vector<Slot> slots;
  std::vector<size_t> slot_of;
  const std::vector<int> last_uses = LastUses(weights_);
  for (int index = 0; index < std::ssize(last_uses); ++index) {
    const int stride = weights_.Stride(index);
    tensors_.push_back({.size = {cv::divUp(size_.width, stride), cv::divUp(size_.height, stride)},
                        .channels = weights_.Channels(index),
                        .depth = DepthOf(weights_.ActivationOf(index), precision_)});
    auto slot = std::ranges::find_if(slots, [&](const Slot& slot) { return slot.needed_until < index; });
    if (slot == slots.end()) slot = slots.emplace(slot);
    *slot = {std::max(slot->bytes, tensors_.back().Bytes()), last_uses[index]};
    slot_of.push_back(slot - slots.begin());
  }
  constexpr int kVectorBytes = 64;  // Kernels may read a whole vector at a tensor's last cell.
  for (const Slot& slot : slots) {
    buffers_.emplace_back(static_cast<int>(slot.bytes / kVectorBytes) + 2, kVectorBytes);
    bytes_ += slot.bytes;
  }
  for (size_t index = 0; index < tensors_.size(); ++index) tensors_[index].data = buffers_[slot_of[index]].data;
}

std::vector<cv::Mat> Program::Run(const std::function<void(cv::Mat&)>& fill) {
  cv::Mat first = MatOf(tensors_[0]);
  cv::Mat bytes = precision_ == Precision::kFloat ? cv::Mat(size_, CV_8UC(first.channels())) : first;
  fill(bytes);
  if (precision_ == Precision::kFloat) bytes.convertTo(first, first.type(), kInputStep);
  std::vector<cv::Mat> outputs;
  for (int index = 1; index < std::ssize(tensors_); ++index) {
    const Convolution& layer = weights_.layers[index - 1];
    if (layer.shortcut != -1) {
      RepeatCells(tensors_[layer.shortcut], weights_.Stride(layer.shortcut) / weights_.Stride(index), tensors_[index]);
    }
    kernels_[index - 1]->Run();
    if (layer.activation == Activation::kOutput) outputs.push_back(MatOf(tensors_[index]).clone());
  }
  return outputs;
}

}  // namespace fovea::nn
