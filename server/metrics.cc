#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace fovea {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;

template <typename Builder>
auto& Family(Builder builder, prometheus::Registry& registry, const char* name, const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

}  // namespace

RpcMetrics::RpcMetrics(prometheus::Registry& registry, std::string rpc) : rpc_(std::move(rpc)) {
  const prometheus::Labels labels = {{"rpc", rpc_}};
  calls_ = &Family(BuildCounter(), registry, "fovea_calls_total", "Calls that have ended, by status code.");
  calls_->Add({{"rpc", rpc_}, {"code", "OK"}});
  open_calls_ = &Family(BuildGauge(), registry, "fovea_open_calls", "Calls and streams under way.").Add(labels);
  queued_messages_ =
      &Family(BuildGauge(), registry, "fovea_queued_messages", "Messages that wait for a worker.").Add(labels);
  frames_ = {
      &Family(BuildCounter(), registry, "fovea_frames_total", "Frames analysed or uploaded.").Add(labels),
      &Family(BuildCounter(), registry, "fovea_frames_skipped_total", "Frames passed over for later ones.").Add(labels),
      &Family(BuildCounter(), registry, "fovea_frame_errors_total", "Frames answered with an error.").Add(labels)};

  auto& stages = Family(BuildHistogram(), registry, "fovea_stage_seconds", "The time of each stage of a message.");
  const prometheus::Histogram::BucketBoundaries bounds = {1e-4, 3e-4,  1e-3, 2e-3, 5e-3, 0.01,
                                                          0.02, 0.033, 0.1,  0.3,  1,    5};
  auto stage = stages_.begin();
  for (const char* name : {"queue", "unpack", "prepare", "plan", "measure", "update", "total"}) {
    *stage++ = &stages.Add({{"rpc", rpc_}, {"stage", name}}, bounds);
  }
}

void RpcMetrics::CallOpened() { open_calls_->Increment(); }

void RpcMetrics::CallClosed(absl::StatusCode code) {
  calls_->Add({{"rpc", rpc_}, {"code", absl::StatusCodeToString(code)}}).Increment();
  open_calls_->Decrement();
}

void RpcMetrics::CountFrame(FrameOutcome outcome) { frames_.at(static_cast<size_t>(outcome))->Increment(); }

void RpcMetrics::StageTook(Stage stage, std::chrono::duration<double> time) {
  stages_.at(static_cast<size_t>(stage))->Observe(time.count());
}

void RpcMetrics::QueueGrew(int messages) { queued_messages_->Increment(messages); }

Metrics::Metrics(const ByteBudget& budget, int workers)
    : budget_(budget),
      registry_(std::make_unique<prometheus::Registry>()),
      queued_bytes_(
          Family(BuildGauge(), *registry_, "fovea_queued_bytes", "Bytes held by queues and decoders.").Add({})) {
  Family(BuildGauge(), *registry_, "fovea_workers", "Threads that analyse frames.").Add({}).Set(workers);
}

Metrics::~Metrics() = default;

RpcMetrics& Metrics::ForRpc(const std::string& rpc) { return rpcs_.try_emplace(rpc, *registry_, rpc).first->second; }

std::string Metrics::Text() const {
  queued_bytes_.Set(static_cast<double>(budget_.used()));
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

}  // namespace fovea
