// The back end on oneDNN, which compiles a kernel for each layer's shape and the CPU.
#include "src/nn/backend.h"

#include <omp.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include <dnnl.hpp>

#include "src/nn/onednn/versions.h"

namespace fovea::nn {
namespace {

using Memory = dnnl::memory;
using Type = Memory::data_type;
using Layout = Memory::format_tag;

// oneDNN asks OpenMP how many threads it may use, both when it compiles and when it runs. The setting is the calling
// thread's own, and is put back afterwards.
static_assert(DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP);
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

const dnnl::engine& Cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

Memory MemoryOf(const Tensor& tensor) {
  const Type type = tensor.depth == CV_32F ? Type::f32 : tensor.depth == CV_8U ? Type::u8 : Type::s8;
  return {{{1, tensor.channels, tensor.size.height, tensor.size.width}, type, Layout::nhwc}, Cpu(), tensor.data};
}

template <typename Value>
Memory CopyOf(const std::vector<Value>& values, const Memory::desc& shape) {
  Memory memory(shape, Cpu());
  std::ranges::copy(values, static_cast<Value*>(memory.get_data_handle()));
  return memory;
}

struct Parameters {
  Memory weights;
  std::vector<float> biases;
  dnnl::primitive_attr attributes;
  std::unordered_map<int, Memory> arguments;
};

Parameters FloatParameters(const Convolution& layer, const Memory::dims& shape, Layout layout) {
  std::vector<float> weights(layer.weights.begin(), layer.weights.end());
  const size_t per_channel = weights.size() / layer.channels;
  for (size_t i = 0; i < weights.size(); ++i) weights[i] *= layer.weight_steps[i / per_channel];
  Parameters parameters{CopyOf(weights, {shape, Type::f32, layout}), layer.biases};
  dnnl::post_ops after;
  if (layer.shortcut != -1) after.append_sum();
  if (layer.activation == Activation::kRelu) AppendRelu(after);
  parameters.attributes.set_post_ops(after);
  return parameters;
}

// Storing the result as unsigned bytes is the ReLU.
Parameters Int8Parameters(const Weights& network, const Convolution& layer, const Memory::dims& shape, Layout layout) {
  // Without VNNI, oneDNN halves the weights of a signed source. Even weights lose nothing by that.
  const int factor = network.ActivationOf(layer.source) == Activation::kLinear ? 2 : 1;
  Parameters parameters{Memory({shape, Type::s8, layout}, Cpu()), layer.biases};
  const cv::Mat weights(layer.weights);
  weights.convertTo(cv::Mat(weights.size(), CV_8S, parameters.weights.get_data_handle()), CV_8S, factor);

  const float step = layer.activation == Activation::kOutput ? 1 : layer.step;
  std::vector<float> scales(layer.channels);
  for (int channel = 0; channel < layer.channels; ++channel) {
    const float product_step = layer.weight_steps[channel] * network.Step(layer.source) / static_cast<float>(factor);
    parameters.biases[channel] /= kScalesTheBias ? product_step : step;
    scales[channel] = product_step / step;
  }
  if (const std::optional<int> argument = SetScales(parameters.attributes, scales, layer.depthwise == 1)) {
    parameters.arguments[*argument] = CopyOf(scales, {{layer.channels}, Type::f32, Layout::x});
  }
  dnnl::post_ops after;
  if (layer.shortcut != -1) after.append_sum(network.Step(layer.shortcut) / step);
  parameters.attributes.set_post_ops(after);
  return parameters;
}

class OneDnnKernel : public Kernel {
 public:
  OneDnnKernel(const Weights& network, const Convolution& layer, const Tensor& source, const Tensor& result);

  void Run() override {
    const OneThread one_thread;
    convolution_.execute(stream_, arguments_);
  }

  size_t Bytes() const override {
    return arguments_.at(DNNL_ARG_WEIGHTS).get_desc().get_size() +
           arguments_.at(DNNL_ARG_SCRATCHPAD).get_desc().get_size();
  }

  bool IsVectorised() const override { return vectorised_; }

 private:
  dnnl::stream stream_{Cpu()};
  dnnl::convolution_forward convolution_;
  std::unordered_map<int, Memory> arguments_;
  bool vectorised_ = false;
};

OneDnnKernel::OneDnnKernel(const Weights& network, const Convolution& layer, const Tensor& source,
                           const Tensor& result) {
  const OneThread one_thread;
  const bool depthwise = layer.depthwise == 1, floats = source.depth == CV_32F;
  const Memory::dims shape = depthwise ? Memory::dims{layer.channels, 1, 1, layer.kernel, layer.kernel}
                                       : Memory::dims{layer.channels, source.channels, layer.kernel, layer.kernel};
  const Layout layout = depthwise ? Layout::goihw : Layout::oihw;
  Parameters parameters =
      floats ? FloatParameters(layer, shape, layout) : Int8Parameters(network, layer, shape, layout);
  // The library's own scratch memory belongs to the thread that compiled the kernel.
  parameters.attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);

  const Memory from = MemoryOf(source), to = MemoryOf(result);
  const Memory biases = CopyOf(parameters.biases, {{layer.channels}, Type::f32, Layout::x});
  const auto far_padding = [&](int cells, int source_cells) {
    return (cells - 1) * layer.stride + layer.kernel - layer.padding - source_cells;
  };
  // Its first choices may be built on "brgemm". They run no faster here, and take twice as long to compile.
  const bool avoid_brgemm = !floats && !(layer.kernel == 1 && kPointwiseBrgemmIsCheap);
  const auto choose = [&](dnnl::convolution_forward::primitive_desc choice) {
    while (avoid_brgemm && std::string_view(choice.impl_info_str()).starts_with("br") && choice.next_impl()) {
    }
    return choice;
  };
  const auto choice = ChooseConvolution(choose, Cpu(), parameters.attributes, from.get_desc(),
                                        Memory::desc(shape, floats ? Type::f32 : Type::s8, Layout::any),
                                        biases.get_desc(), to.get_desc(), Memory::dims{layer.stride, layer.stride},
                                        Memory::dims{layer.padding, layer.padding},
                                        Memory::dims{std::max(0, far_padding(result.size.height, source.size.height)),
                                                     std::max(0, far_padding(result.size.width, source.size.width))});

  Memory weights(choice.weights_desc(), Cpu());
  dnnl::reorder(parameters.weights, weights).execute(stream_, parameters.weights, weights);
  vectorised_ = std::string_view(choice.impl_info_str()).find("ref") == std::string_view::npos;
  convolution_ = dnnl::convolution_forward(choice);
  arguments_ = {{DNNL_ARG_SRC, from},
                {DNNL_ARG_DST, to},
                {DNNL_ARG_WEIGHTS, weights},
                {DNNL_ARG_BIAS, biases},
                {DNNL_ARG_SCRATCHPAD, Memory(choice.scratchpad_desc(), Cpu())}};
  arguments_.merge(parameters.arguments);
}

class OneDnnBackend : public Backend {
 public:
  std::unique_ptr<Kernel> Compile(const Weights& network, const Convolution& layer, const Tensor& source,
                                  const Tensor& result) override {
    return std::make_unique<OneDnnKernel>(network, layer, source, result);
  }

  size_t Bytes() const override { return 0; }
};

}  // namespace

std::unique_ptr<Backend> MakeBackend() { return std::make_unique<OneDnnBackend>(); }

// Else oneDNN searches for VTune's library at every kernel.
void DisableProfilingAids() { dnnl_set_jit_profiling_flags(DNNL_JIT_PROFILE_NONE); }

}  // namespace fovea::nn
