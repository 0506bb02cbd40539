#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include <absl/status/status.h>

#include "fovea/runtime/byte_budget.h"
#include "fovea/runtime/stream_meter.h"

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
class Registry;
template <typename T>
class Family;
}  // namespace prometheus

namespace fovea {

enum class FrameOutcome { kAnalysed, kSkipped, kBad };

// The counts of one RPC. Labels come from the API's own names, never from a client. Thread-safe.
class RpcMetrics : public StreamMeter {
 public:
  RpcMetrics(prometheus::Registry& registry, std::string rpc);

  void CallOpened();
  void CallClosed(absl::StatusCode code);
  void CountFrame(FrameOutcome outcome);
  void StageTook(Stage stage, std::chrono::duration<double> time) override;
  void QueueGrew(int messages) override;

 private:
  std::string rpc_;
  prometheus::Family<prometheus::Counter>* calls_;
  prometheus::Gauge* open_calls_;
  prometheus::Gauge* queued_messages_;
  std::array<prometheus::Counter*, 3> frames_{};
  std::array<prometheus::Histogram*, 7> stages_{};
};

// Everything that /metrics shows.
class Metrics {
 public:
  Metrics(const ByteBudget& budget, int workers);
  ~Metrics();

  // Not thread-safe: the server asks for all of them as it starts.
  RpcMetrics& ForRpc(const std::string& rpc);

  // In Prometheus's text format.
  std::string Text() const;

 private:
  const ByteBudget& budget_;
  std::unique_ptr<prometheus::Registry> registry_;
  prometheus::Gauge& queued_bytes_;
  std::map<std::string, RpcMetrics> rpcs_;
};

}  // namespace fovea
