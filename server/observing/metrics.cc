#include "server/observing/metrics.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "src/engine/analysis_table.h"

namespace fovea {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;

constexpr size_t kMaxModelLabels = 100;

template <typename Builder>
auto& Family(Builder builder, prometheus::Registry& registry, const char* name, const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

prometheus::Histogram::BucketBoundaries LatencyBounds() {
  return {1e-4, 3e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.033, 0.1, 0.2, 0.5, 1, 5};
}

prometheus::MetricFamily ModelCallsFamily(const std::map<std::string, int>& model_calls) {
  std::map<std::string, int> shown;
  for (const auto& [model, calls] : model_calls) shown[shown.size() < kMaxModelLabels ? model : "other"] += calls;
  prometheus::MetricFamily family{"fovea_model_calls", "Open calls that use a version.", prometheus::MetricType::Gauge};
  for (const auto& [model, calls] : shown) {
    family.metric.push_back({.label = {{"model", model}}, .gauge = {static_cast<double>(calls)}});
  }
  return family;
}

}  // namespace

RpcSeries::RpcSeries(prometheus::Registry& registry, std::string rpc) : rpc_(std::move(rpc)) {
  const prometheus::Labels labels = {{"rpc", rpc_}};
  calls_ = &Family(BuildCounter(), registry, "fovea_calls_total", "Calls that have ended, by status code.");
  // A rate misses the first event of a series that did not exist before.
  for (int code = 0; code <= static_cast<int>(absl::StatusCode::kUnauthenticated); ++code) {
    calls_->Add({{"rpc", rpc_}, {"code", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))}});
  }
  open_calls_ = &Family(BuildGauge(), registry, "fovea_open_calls", "Calls and streams in progress.").Add(labels);
  queued_messages_ =
      &Family(BuildGauge(), registry, "fovea_queued_messages", "Messages that wait for a worker.").Add(labels);
  frames_ = {
      &Family(BuildCounter(), registry, "fovea_frames_total", "Frames analysed or uploaded.").Add(labels),
      &Family(BuildCounter(), registry, "fovea_frames_skipped_total", "Frames skipped under load.").Add(labels),
      &Family(BuildCounter(), registry, "fovea_frame_errors_total", "Frames answered with an error.").Add(labels)};

  auto& stages = Family(BuildHistogram(), registry, "fovea_stage_seconds", "The time of each stage of a message.");
  auto stage = stages_.begin();
  for (const char* name : {"queue", "unpack", "prepare", "plan", "gather", "measure", "update", "total"}) {
    *stage++ = &stages.Add({{"rpc", rpc_}, {"stage", name}}, LatencyBounds());
  }
}

Metrics::Metrics() : registry_(std::make_unique<prometheus::Registry>()) {
  Family(BuildGauge(), *registry_, "fovea_build_info", "Always 1.").Add({{"version", FOVEA_VERSION}}).Set(1);
  auto& frames = Family(BuildCounter(), *registry_, "fovea_analysis_frames_total", "Frames sent for an analysis.");
  auto& seconds = Family(BuildHistogram(), *registry_, "fovea_analysis_seconds", "The time from arrival to answer.");
  std::vector<std::string_view> names = {kSaccadesMetric};
  for (const AnalysisKind* kind : AnalysisTable()) names.push_back(kind->facts().name);
  for (const std::string_view name : names) {
    const auto counter = [&, label = std::string(name)](const char* outcome) {
      return &frames.Add({{"analysis", label}, {"outcome", outcome}});
    };
    analyses_[name] = {{counter("analysed"), counter("skipped"), counter("bad")},
                       &seconds.Add({{"analysis", std::string(name)}}, LatencyBounds())};
  }
}

Metrics::~Metrics() = default;

RpcSeries& Metrics::ForRpc(const std::string& rpc) { return rpcs_.try_emplace(rpc, *registry_, rpc).first->second; }

void Metrics::Sample(std::string name, std::string help, std::function<double()> read) {
  sampled_.push_back({std::move(name), std::move(help), std::move(read)});
}

std::string Metrics::Text() const {
  using Type = prometheus::MetricType;
  std::vector<prometheus::MetricFamily> families = registry_->Collect();
  for (const auto& [name, help, read] : sampled_) {
    const double value = read();
    families.push_back(
        {name, help, name.ends_with("_total") ? Type::Counter : Type::Gauge, {{.counter = {value}, .gauge = {value}}}});
  }
  {
    const std::lock_guard lock(mutex_);
    families.push_back(ModelCallsFamily(model_calls_));
  }
  return prometheus::TextSerializer().Serialize(families);
}

RpcMetrics::~RpcMetrics() {
  const std::lock_guard lock(all_.mutex_);
  for (const std::string& model : models_) {
    if (--all_.model_calls_[model] == 0) all_.model_calls_.erase(model);
  }
}

template <typename Action>
void RpcMetrics::ForEachAnalysis(Action action) const {
  uint32_t bits = analyses_;
  for (auto analysis = all_.analyses_.begin(); bits != 0; ++analysis, bits >>= 1) {
    if ((bits & 1) != 0) action(analysis->second);
  }
}

void RpcMetrics::CallOpened() { rpc_.open_calls_->Increment(); }

void RpcMetrics::CallClosed(absl::StatusCode code) {
  rpc_.calls_->Add({{"rpc", rpc_.rpc()}, {"code", absl::StatusCodeToString(code)}}).Increment();
  rpc_.open_calls_->Decrement();
}

void RpcMetrics::CountFrame(FrameOutcome outcome) {
  const auto index = static_cast<size_t>(outcome);
  ++frames_.at(index);
  rpc_.frames_.at(index)->Increment();
  ForEachAnalysis([&](const Metrics::AnalysisSeries& series) { series.frames.at(index)->Increment(); });
}

void RpcMetrics::StageTook(Stage stage, std::chrono::duration<double> time) {
  rpc_.stages_.at(static_cast<size_t>(stage))->Observe(time.count());
  if (stage != Stage::kTotal) return;
  ForEachAnalysis([&](const Metrics::AnalysisSeries& series) { series.seconds->Observe(time.count()); });
}

void RpcMetrics::QueueGrew(int messages) { rpc_.queued_messages_->Increment(messages); }

void RpcMetrics::RunsAnalysis(std::string_view name) {
  const auto found = all_.analyses_.find(name);
  if (found != all_.analyses_.end()) analyses_ |= 1U << std::distance(all_.analyses_.begin(), found);
}

void RpcMetrics::UsesModel(const std::string& version) {
  const std::lock_guard lock(all_.mutex_);
  if (std::ranges::count(models_, version) == 0) ++all_.model_calls_[models_.emplace_back(version)];
}

std::string RpcMetrics::ModelList() const {
  const std::lock_guard lock(all_.mutex_);
  return fmt::to_string(fmt::join(models_, ","));
}

}  // namespace fovea
