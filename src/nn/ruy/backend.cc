// The portable back end on ruy's matrix products, which use NEON, and its dot product where the CPU has one.
#include "src/nn/portable/backend.h"

#include <ruy/ruy.h>

namespace fovea::nn {
namespace {

template <typename Value>
ruy::Matrix<Value> Transposed(const cv::Mat& rows) {
  ruy::Matrix<Value> columns;
  ruy::MakeSimpleLayout(rows.cols, rows.rows, ruy::Order::kColMajor, columns.mutable_layout());
  columns.set_data(reinterpret_cast<Value*>(rows.data));
  return columns;
}

class RuyBackend : public PortableBackend {
  bool Multiply(const cv::Mat& patches, const cv::Mat& weights, cv::Mat& sums) override {
    if (patches.depth() == CV_8U) MultiplyAs<uint8_t, int8_t, int32_t>(patches, weights, sums);
    if (patches.depth() == CV_8S) MultiplyAs<int8_t, int8_t, int32_t>(patches, weights, sums);
    if (patches.depth() == CV_32F) MultiplyAs<float, float, float>(patches, weights, sums);
    return context_.last_used_path() != ruy::Path::kStandardCpp;
  }

  // These are the orders for which ruy's packing and kernels are tuned.
  template <typename Value, typename Weight, typename Sum>
  void MultiplyAs(const cv::Mat& patches, const cv::Mat& weights, cv::Mat& sums) {
    ruy::Matrix<Weight> left;
    ruy::MakeSimpleLayout(weights.rows, weights.cols, ruy::Order::kRowMajor, left.mutable_layout());
    left.set_data(weights.ptr<Weight>());
    left.set_cache_policy(ruy::CachePolicy::kAlwaysCache);
    ruy::Matrix<Sum> product = Transposed<Sum>(sums);
    ruy::Mul(left, Transposed<Value>(patches), ruy::MulParams<Sum, Sum>(), &context_, &product);
  }

  ruy::Context context_;  // It holds the packed weights, and starts no thread.
};

}  // namespace

std::unique_ptr<Backend> MakeBackend() { return std::make_unique<RuyBackend>(); }

void DisableProfilingAids() {}  // Debian builds ruy without them.

}  // namespace fovea::nn
