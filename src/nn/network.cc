#include "src/nn/network.h"

#include <algorithm>

#include "src/nn/program.h"
#include "src/runtime/worker_pool.h"

namespace fovea::nn {
namespace {

size_t BytesOf(const std::list<std::unique_ptr<Program>>& programs) {
  size_t bytes = 0;
  for (const auto& program : programs) bytes += program->bytes();
  return bytes;
}

}  // namespace

Network::Network(Weights weights, BackendMaker make_backend)
    : weights_(std::move(weights)), make_backend_(make_backend) {}
Network::~Network() = default;

std::vector<cv::Mat> Network::Run(const cv::Mat& input, Precision precision) const {
  CV_Assert(!input.empty() && input.type() == CV_8UC(weights_.input_channels));
  return Run(input.size(), [&](cv::Mat& to) { input.copyTo(to); }, precision);
}

std::vector<cv::Mat> Network::Run(cv::Size size, const std::function<void(cv::Mat&)>& fill, Precision precision) const {
  std::unique_ptr<Program> program = Borrow(size, precision);
  std::vector<cv::Mat> outputs = program->Run(fill);
  GiveBack(std::move(program));
  return outputs;
}

size_t Network::IdleBytes() const {
  const std::scoped_lock lock(mutex_);
  return BytesOf(idle_);
}

std::unique_ptr<Program> Network::Borrow(cv::Size size, Precision precision) const {
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(idle_, [&](const auto& idle) { return idle->IsFor(size, precision); });
    if (found != idle_.end()) {
      std::unique_ptr<Program> program = std::move(*found);
      idle_.erase(found);
      return program;
    }
  }
  return std::make_unique<Program>(weights_, size, precision, make_backend_());
}

void Network::GiveBack(std::unique_ptr<Program> program) const {
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(program));
  // A busy server has one in use for each worker, and must not compile them again and again.
  static const size_t share = 1 + static_cast<size_t>(AvailableCores()) / 8;
  while (idle_.size() > share * kMaxIdlePrograms || BytesOf(idle_) > share * kMaxIdleBytes) idle_.pop_back();
}

}  // namespace fovea::nn
