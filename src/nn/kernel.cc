#include "src/nn/kernel.h"

#include <algorithm>
#include <string_view>

#include "src/nn/onednn_versions.h"

namespace fovea::nn {
namespace {

using Memory = dnnl::memory;
using Type = Memory::data_type;
using Layout = Memory::format_tag;

Memory MemoryOf(const Tensor& tensor) {
  return {{{1, tensor.channels, tensor.size.height, tensor.size.width}, tensor.type, Layout::nhwc}, Cpu(), tensor.data};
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

}  // namespace

const dnnl::engine& Cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

Kernel::Kernel(const Weights& network, const Convolution& layer, const Tensor& source, const Tensor& result,
               dnnl::stream& stream) {
  const bool depthwise = layer.depthwise == 1;
  const Memory::dims shape = depthwise ? Memory::dims{layer.channels, 1, 1, layer.kernel, layer.kernel}
                                       : Memory::dims{layer.channels, source.channels, layer.kernel, layer.kernel};
  const Layout layout = depthwise ? Layout::goihw : Layout::oihw;
  Parameters parameters =
      source.type == Type::f32 ? FloatParameters(layer, shape, layout) : Int8Parameters(network, layer, shape, layout);
  // The library's own scratch memory belongs to the thread that compiled the kernel.
  parameters.attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);

  const Memory from = MemoryOf(source), to = MemoryOf(result);
  const Memory biases = CopyOf(parameters.biases, {{layer.channels}, Type::f32, Layout::x});
  const auto far_padding = [&](int cells, int source_cells) {
    return (cells - 1) * layer.stride + layer.kernel - layer.padding - source_cells;
  };
  // With AVX-512 its first choices are built on "brgemm". They run no faster here, and take twice as long to compile.
  const auto choose = [&](dnnl::convolution_forward::primitive_desc choice) {
    while (source.type != Type::f32 && std::string_view(choice.impl_info_str()).starts_with("br") &&
           choice.next_impl()) {
    }
    return choice;
  };
  const auto choice = ChooseConvolution(
      choose, Cpu(), parameters.attributes, from.get_desc(),
      Memory::desc(shape, source.type == Type::f32 ? Type::f32 : Type::s8, Layout::any), biases.get_desc(),
      to.get_desc(), Memory::dims{layer.stride, layer.stride}, Memory::dims{layer.padding, layer.padding},
      Memory::dims{std::max(0, far_padding(result.size.height, source.size.height)),
                   std::max(0, far_padding(result.size.width, source.size.width))});

  Memory weights(choice.weights_desc(), Cpu());
  dnnl::reorder(parameters.weights, weights).execute(stream, parameters.weights, weights);
  convolution_ = dnnl::convolution_forward(choice);
  arguments_ = {{DNNL_ARG_SRC, from},
                {DNNL_ARG_DST, to},
                {DNNL_ARG_WEIGHTS, weights},
                {DNNL_ARG_BIAS, biases},
                {DNNL_ARG_SCRATCHPAD, Memory(choice.scratchpad_desc(), Cpu())}};
  arguments_.merge(parameters.arguments);
}

size_t Kernel::Bytes() const {
  return arguments_.at(DNNL_ARG_WEIGHTS).get_desc().get_size() +
         arguments_.at(DNNL_ARG_SCRATCHPAD).get_desc().get_size();
}

}  // namespace fovea::nn
