#include "client/cli/load/load_tally.h"

#include <cmath>
#include <numeric>

#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

constexpr double kLatencyBinsPerE = 200;

}  // namespace

void LoadTally::Add(const FrameTiming& timing) {
  ++counts_.at(static_cast<size_t>(timing.kind));
  if (timing.kind != FrameTiming::Kind::kAnalysed) return;
  const double ms = std::max(1000 * (timing.settled - timing.due), 0.001);
  on_time_ += ms < deadline_ms_ ? 1 : 0;
  longest_ms_ = std::max(longest_ms_, ms);
  ++latencies_[static_cast<int>(std::ceil(kLatencyBinsPerE * std::log(ms)))];
}

std::optional<double> LoadTally::PercentileMs(double share) const {
  double left = share * static_cast<double>(counts_.front());
  for (const auto& [bin, frames] : latencies_) {
    left -= static_cast<double>(frames);
    if (left <= 0) return std::min(std::exp(bin / kLatencyBinsPerE), longest_ms_);
  }
  return std::nullopt;
}

std::string LoadTally::Row(std::string_view period, int cameras, double seconds) const {
  const int64_t due = std::accumulate(counts_.begin(), counts_.end(), int64_t{0});
  CsvRow row;
  row.Text(period).Integer(cameras).Integer(due);
  for (const int64_t frames : counts_) row.Integer(frames);
  row.Number(static_cast<double>(counts_.front()) / seconds, 1);
  row.Number(100 * static_cast<double>(on_time_) / static_cast<double>(due), 2);
  for (const double share : {0.5, 0.9, 0.99, 1.0}) row.Number(PercentileMs(share), 2);
  std::string line = row.Line();
  line.pop_back();
  return line;
}

}  // namespace fovea
