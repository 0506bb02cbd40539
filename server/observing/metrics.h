// Labels come from the API's own names, never from a client; model versions are the exception, and are capped.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "src/runtime/byte_budget.h"
#include "src/runtime/stream_meter.h"

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
class Registry;
template <typename T>
class Family;
}  // namespace prometheus

namespace fovea {

// SaccadeService.Command takes no frames, so it is not in the table of analyses, but it is metered like one.
inline constexpr std::string_view kSaccadesMetric = "saccades";

enum class FrameOutcome { kAnalysed, kSkipped, kBad };

// The series of one RPC, which its calls count in.
class RpcSeries {
 public:
  RpcSeries(prometheus::Registry& registry, std::string rpc);

  const std::string& rpc() const { return rpc_; }

 private:
  friend class RpcMetrics;

  std::string rpc_;
  prometheus::Family<prometheus::Counter>* calls_;
  prometheus::Gauge* open_calls_;
  prometheus::Gauge* queued_messages_;
  std::array<prometheus::Counter*, 3> frames_{};
  std::array<prometheus::Histogram*, 8> stages_{};
};

// Everything that /metrics shows.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // These two are not thread-safe: the server calls them as it starts.
  RpcSeries& ForRpc(const std::string& rpc);
  // A series with no labels, which is read at each scrape. It is a counter if its name ends in _total, else a gauge.
  void Sample(std::string name, std::string help, std::function<double()> read);

  // In Prometheus's text format.
  std::string Text() const;

 private:
  friend class RpcMetrics;

  struct AnalysisSeries {
    std::array<prometheus::Counter*, 3> frames{};
    prometheus::Histogram* seconds = nullptr;
  };
  struct Sampled {
    std::string name;
    std::string help;
    std::function<double()> read;
  };

  std::unique_ptr<prometheus::Registry> registry_;
  std::map<std::string, RpcSeries> rpcs_;
  std::map<std::string_view, AnalysisSeries> analyses_;
  std::vector<Sampled> sampled_;
  mutable std::mutex mutex_;
  std::map<std::string, int> model_calls_;
};

// What one call of an RPC counts. Thread-safe.
class RpcMetrics : public StreamMeter {
 public:
  RpcMetrics(Metrics& all, const RpcSeries& rpc) : all_(all), rpc_(rpc) {}
  RpcMetrics(const RpcMetrics&) = delete;
  RpcMetrics& operator=(const RpcMetrics&) = delete;
  ~RpcMetrics() override;

  void CallOpened();
  void CallClosed(absl::StatusCode code);
  void CountFrame(FrameOutcome outcome);
  void StageTook(Stage stage, std::chrono::duration<double> time) override;
  void QueueGrew(int messages) override;

  // Counts the call under an analysis from now on, if that is one of those in metrics.cc. An RPC that always runs the
  // same one is listed there instead.
  void RunsAnalysis(std::string_view name);

  // Counts a version, as name@number, as in use until the call's work has ended.
  void UsesModel(const std::string& version);

  int64_t frames(FrameOutcome outcome) const { return frames_.at(static_cast<size_t>(outcome)); }
  std::string ModelList() const;

 private:
  template <typename Action>
  void ForEachAnalysis(Action action) const;

  Metrics& all_;
  const RpcSeries& rpc_;
  std::atomic<uint32_t> analyses_ = 0;  // A bit for each of `all_.analyses_`.
  std::array<std::atomic<int64_t>, 3> frames_{};
  std::vector<std::string> models_;  // Guarded by `all_.mutex_`.
};

}  // namespace fovea
