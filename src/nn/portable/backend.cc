#include "src/nn/portable/backend.h"

#include <algorithm>
#include <cstring>

#include <opencv2/core.hpp>

#include "src/nn/portable/kernels.h"

namespace fovea::nn {
namespace {

int SumDepth(const Tensor& source) { return source.depth == CV_32F ? CV_32F : CV_32S; }

size_t BytesOf(const cv::Mat& matrix) { return matrix.total() * matrix.elemSize(); }

Scaling ScalingOf(const Weights& network, const Convolution& layer, const Tensor& source, const Tensor& result) {
  const float source_step = source.depth == CV_32F ? 1 : network.Step(layer.source);
  const float step = result.depth == CV_32F ? 1 : layer.step;
  Scaling scaling{.relu = layer.activation == Activation::kRelu};
  for (int channel = 0; channel < layer.channels; ++channel) {
    scaling.scales.push_back(layer.weight_steps[channel] * source_step / step);
    scaling.biases.push_back(layer.biases[channel] / step);
  }
  if (layer.shortcut != -1) scaling.shortcut = result.depth == CV_32F ? 1 : network.Step(layer.shortcut) / step;
  return scaling;
}

// Each channel's weights as a row, in the order of a patch: by row, column and source channel.
cv::Mat WeightRows(const Convolution& layer, int depth) {
  const int taps = layer.kernel * layer.kernel;
  const cv::Mat by_source = cv::Mat(layer.weights).reshape(1, layer.channels);
  cv::Mat rows(by_source.size(), CV_8S);
  for (int channel = 0; channel < layer.channels; ++channel) {
    cv::transpose(by_source.row(channel).reshape(1, rows.cols / taps), rows.row(channel).reshape(1, taps));
  }
  rows.convertTo(rows, depth);
  return rows;
}

}  // namespace

// A matrix product of the weights with the patch that each cell sees, a block of cells at a time.
class PortableBackend::Dense : public Kernel {
 public:
  Dense(PortableBackend& backend, const Convolution& layer, const Tensor& source, const Tensor& result, Scaling scaling)
      : backend_(backend),
        layer_(layer),
        source_(source),
        result_(result),
        scaling_(std::move(scaling)),
        weights_(WeightRows(layer, source.depth == CV_32F ? CV_32F : CV_8S)) {}

  void Run() override {
    constexpr int kBlockCells = 128;  // A block's patches and sums stay in the CPU's cache.
    const cv::Mat padded = layer_.kernel == 1 ? cv::Mat() : backend_.Pad(layer_, source_, result_.size, source_.depth);
    for (int first = 0; first < result_.size.area(); first += kBlockCells) {
      const int cells = std::min(kBlockCells, result_.size.area() - first);
      const cv::Mat patches = layer_.kernel == 1 ? cv::Mat(cells, source_.channels, source_.depth,
                                                           source_.data + first * source_.CellBytes())
                                                 : Gather(padded, first, cells);
      backend_.largest_patches_ = std::max(backend_.largest_patches_, BytesOf(patches));
      cv::Mat sums = backend_.sums_.As(cells, result_.channels, SumDepth(source_));
      vectorised_ = backend_.Multiply(patches, weights_, sums);
      StoreScaled(sums, scaling_, result_, first);
    }
  }

  size_t Bytes() const override { return 2 * BytesOf(weights_); }  // With the library's packed copy.
  bool IsVectorised() const override { return vectorised_ && KernelsAreVectorised(); }

 private:
  cv::Mat Gather(const cv::Mat& padded, int first, int cells) {
    cv::Mat patches = backend_.patches_.As(cells, weights_.cols, source_.depth);
    const size_t row_bytes = layer_.kernel * source_.CellBytes(), step = layer_.stride * source_.CellBytes();
    uint8_t* to = patches.data;
    for (int cell = first; cell < first + cells; ++cell) {
      const uint8_t* from = padded.ptr(cell / result_.size.width * layer_.stride) + cell % result_.size.width * step;
      for (int row = 0; row < layer_.kernel; ++row, from += padded.step, to += row_bytes) {
        std::memcpy(to, from, row_bytes);
      }
    }
    return patches;
  }

  PortableBackend& backend_;
  const Convolution& layer_;
  const Tensor source_, result_;
  const Scaling scaling_;
  const cv::Mat weights_;
  bool vectorised_ = false;
};

class PortableBackend::Depthwise : public Kernel {
 public:
  Depthwise(PortableBackend& backend, const Convolution& layer, const Tensor& source, const Tensor& result,
            Scaling scaling)
      : backend_(backend), layer_(layer), source_(source), result_(result), scaling_(std::move(scaling)) {
    const cv::Mat by_tap = WeightRows(layer, source.depth == CV_32F ? CV_32F : CV_16S).t();
    cv::copyMakeBorder(by_tap, weights_, 0, by_tap.rows % 2, 0, kMaxVectorBytes / 2, cv::BORDER_CONSTANT);
  }

  void Run() override {
    const cv::Mat padded = backend_.Pad(layer_, source_, result_.size, weights_.depth());
    std::vector<int> offsets(weights_.rows);
    for (int tap = 0; tap < layer_.kernel * layer_.kernel; ++tap) {
      offsets[tap] = tap / layer_.kernel * padded.cols + tap % layer_.kernel * source_.channels;
    }
    cv::Mat sums = backend_.sums_.As(result_.size.width, result_.channels, SumDepth(source_));
    for (int y = 0; y < result_.size.height; ++y) {
      SumTaps(padded.ptr(y * layer_.stride), layer_.stride, offsets, weights_, sums);
      StoreScaled(sums, scaling_, result_, y * result_.size.width);
    }
  }

  size_t Bytes() const override { return BytesOf(weights_); }
  bool IsVectorised() const override { return KernelsAreVectorised(); }

 private:
  PortableBackend& backend_;
  const Convolution& layer_;
  const Tensor source_, result_;
  const Scaling scaling_;
  cv::Mat weights_;
};

std::unique_ptr<Kernel> PortableBackend::Compile(const Weights& network, const Convolution& layer, const Tensor& source,
                                                 const Tensor& result) {
  Scaling scaling = ScalingOf(network, layer, source, result);
  if (layer.depthwise == 1) return std::make_unique<Depthwise>(*this, layer, source, result, std::move(scaling));
  return std::make_unique<Dense>(*this, layer, source, result, std::move(scaling));
}

// The library keeps room for a packed copy of the patches.
size_t PortableBackend::Bytes() const { return padded_.bytes() + patches_.bytes() + sums_.bytes() + largest_patches_; }

cv::Mat PortableBackend::Scratch::As(int rows, int columns, int depth) {
  const size_t needed = static_cast<size_t>(rows) * columns * CV_ELEM_SIZE1(depth) + kMaxVectorBytes;
  if (bytes() < needed) memory_.create(static_cast<int>(needed / kMaxVectorBytes) + 1, kMaxVectorBytes);
  return {rows, columns, depth, memory_.data};
}

cv::Mat PortableBackend::Pad(const Convolution& layer, const Tensor& source, cv::Size result_size, int depth) {
  const auto side = [&](int cells, int source_cells) {
    return std::max((cells - 1) * layer.stride + layer.kernel, layer.padding + source_cells);
  };
  cv::Mat padded = padded_.As(side(result_size.height, source.size.height),
                              side(result_size.width, source.size.width) * source.channels, depth);
  std::memset(padded.data, 0, BytesOf(padded));
  const cv::Mat values(source.size.height, source.size.width * source.channels, source.depth, source.data);
  values.convertTo(padded({{layer.padding * source.channels, layer.padding}, values.size()}), depth);
  return padded;
}

}  // namespace fovea::nn
