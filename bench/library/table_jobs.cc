#include "bench/library/jobs.h"
#include "src/store/sqlite/state_folder.h"
#include "src/table/track_table.h"
#include "src/trajectory/anticipator.h"
#include "src/trajectory/train/trainer.h"

namespace fovea {
namespace {

int64_t ForEachSample(const std::string& file, const std::function<void(const BallSample&)>& use) {
  TrackTable table = TrackTable::Open(file, {}).value();
  int64_t rows = 0;
  for (; const std::optional<TrackRow> row = table.Next(); ++rows) {
    use({static_cast<int64_t>(std::hash<std::string>()(row->track)), row->seconds, {row->x, row->y}});
  }
  Require(table.status());
  return rows;
}

}  // namespace

Store OpenBenchStore(const std::string& state) { return Store(StateFolderDatabase(state)); }

int64_t AnticipateRows(JobArguments table) {
  Anticipator anticipator = Anticipator::Create(BuiltInTrajectoryModel(), {}).value();
  return ForEachSample(table[0], [&](const BallSample& sample) { anticipator.Observe(sample); });
}

int64_t TrainOnRows(JobArguments table_effort) {
  TrajectoryTrainer trainer = TrajectoryTrainer::Create({.effort = std::stod(table_effort[1])}).value();
  const int64_t rows = ForEachSample(table_effort[0], [&](const BallSample& sample) { trainer.Add(sample); });
  while (!trainer.done()) trainer.Step();
  Require(trainer.Finish().status());
  return rows;
}

int64_t ListStoredVersions(JobArguments state_name) {
  const Store store = OpenBenchStore(state_name[0]);
  for (int64_t last = 0;;) {
    const std::vector<Version> page = store.ListVersions(state_name[1], last, 1000).value();
    if (page.empty()) return last;
    last = page.back().id.number;
  }
}

int64_t RepeatStoredVersion(JobArguments state_name_count) {
  Store store = OpenBenchStore(state_name_count[0]);
  const std::string& name = state_name_count[1];
  const auto [version, payload] = store.Load({.name = name}).value();
  int64_t latest = version.id.number;
  while (latest < std::stoi(state_name_count[2])) latest = store.Add({name, version.card, payload}).value().id.number;
  return latest;
}

}  // namespace fovea
