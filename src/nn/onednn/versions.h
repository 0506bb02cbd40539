// What differs between oneDNN 2 and 3.
#pragma once

#include <optional>
#include <vector>

#include <dnnl.hpp>

namespace fovea::nn {

#if DNNL_VERSION_MAJOR >= 3

// Version 2 computes (sum + bias) * scale, and version 3 sum * scale + bias.
inline constexpr bool kScalesTheBias = false;

// For a 1x1 layer, version 3 takes longer to search past its "brgemm" kernels than to compile one.
inline constexpr bool kPointwiseBrgemmIsCheap = true;

// Gives each channel of the result its scale. Returns the argument that must go with every run, if any.
inline std::optional<int> SetScales(dnnl::primitive_attr& attributes, const std::vector<float>& /*scales*/,
                                    bool grouped) {
  attributes.set_scales_mask(DNNL_ARG_WEIGHTS, grouped ? 0b11 : 0b1);
  return DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS;
}

inline void AppendRelu(dnnl::post_ops& after) { after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0); }

// Returns what `choose` makes of the library's first choice for a convolution.
template <typename Choose, typename... Shapes>
auto ChooseConvolution(Choose choose, const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
                       const Shapes&... shapes) {
  return choose(
      {engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, shapes..., attributes});
}

#else

inline constexpr bool kScalesTheBias = true;
inline constexpr bool kPointwiseBrgemmIsCheap = false;

inline std::optional<int> SetScales(dnnl::primitive_attr& attributes, const std::vector<float>& scales,
                                    bool /*grouped*/) {
  attributes.set_output_scales(0b10, scales);
  return std::nullopt;
}

inline void AppendRelu(dnnl::post_ops& after) { after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0); }

template <typename Choose, typename... Shapes>
auto ChooseConvolution(Choose choose, const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
                       const Shapes&... shapes) {
  // It must outlive the search.
  const dnnl::convolution_forward::desc description(dnnl::prop_kind::forward_inference,
                                                    dnnl::algorithm::convolution_direct, shapes...);
  return choose({description, attributes, engine});
}

#endif

}  // namespace fovea::nn
