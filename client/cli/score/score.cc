#include "client/cli/score/score.h"

#include "client/cli/datasets/outside_maps.h"
#include "client/cli/results/named_result.h"
#include "client/cli/score/report.h"
#include "client/cli/score/score_feed.h"
#include "fovea/base/status.h"
#include "src/base/pending_file.h"
#include "src/payload/scores.h"

namespace fovea {
namespace {

// Made before the work, so that a wrong path costs no time. Nothing if the path is empty.
absl::StatusOr<std::optional<PendingFile>> CreateOutput(std::string_view flag, const std::filesystem::path& path,
                                                        const std::string& extension, const Dataset& dataset) {
  if (path.empty()) return std::nullopt;
  for (const std::filesystem::path& table : dataset.tables()) FOVEA_RETURN_IF_ERROR(CheckSparesInput(path, table));
  for (const DatasetItem& item : dataset.items()) FOVEA_RETURN_IF_ERROR(CheckSparesInput(path, item.media));
  if (OutsideMaps::MayHoldMaps(path)) {
    return InvalidArgument("{} is an input, or named like one; write the result to another file", path.string());
  }
  FOVEA_RETURN_IF_ERROR(CheckResultName(flag, path, extension));
  return PendingFile::Create(path);
}

absl::Status Complete(std::optional<PendingFile>& file, std::string_view rest) {
  FOVEA_RETURN_IF_ERROR(file->Append(rest));
  return file->Commit();
}

std::string FrameRows(const v1::FrameScores& frame, const Dataset& dataset, const std::vector<std::string>& labels) {
  std::string rows;
  for (int model = 0; model < std::ssize(labels); ++model) {
    CsvRow row;
    row.Text(dataset.items()[frame.item()].name)
        .Integer(frame.frame().index())
        .Number(frame.frame().time_seconds(), 6)
        .Text(labels[model]);
    rows += WithScores(row, FromProto(frame.scores(model)));
  }
  return rows;
}

}  // namespace

absl::Status Score(const ScoreTask& task, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<Dataset> dataset,
                         Dataset::Open(task.dataset, task.dataset_options, context.limits));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> report, CreateOutput("--report", task.report, ".html", *dataset));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> frames, CreateOutput("--frames", task.frames, ".csv", *dataset));
  FOVEA_ASSIGN_OR_RETURN(std::optional<PendingFile> intervals,
                         CreateOutput("--intervals", task.intervals, ".csv", *dataset));
  if (frames)
    FOVEA_RETURN_IF_ERROR(frames->Append(WithMetricNames(CsvRow().Text("item").Text("frame").Text("t").Text("model"))));

  // A report always shows the human ceiling.
  v1::ScoreOptions options = task.options;
  options.set_return_map(report.has_value());
  options.set_human(options.human() || report);
  const double spread_seconds = dataset->items().size() >= 4 ? INFINITY : 1;
  ExamplePicker best(ExamplePicker::End::kBest, spread_seconds);
  ExamplePicker worst(ExamplePicker::End::kWorst, spread_seconds);
  FOVEA_ASSIGN_OR_RETURN(
      const ScoreOutcome outcome,
      ScoreDataset(*dataset, options, task.outside_paths, context, [&](const v1::FrameScores& frame) {
        best.Offer(frame);
        worst.Offer(frame);
        return frames ? frames->Append(FrameRows(frame, *dataset, task.labels)) : absl::OkStatus();
      }));

  const ScoreTable table(*dataset, task.labels, outcome);
  context.console.Result(table.Csv());

  for (const auto& lines : {table.Method(), table.Digest()}) {
    for (const std::string& line : lines) context.console.Say(line);
  }
  if (frames) FOVEA_RETURN_IF_ERROR(frames->Commit());
  if (intervals) FOVEA_RETURN_IF_ERROR(Complete(intervals, table.IntervalsCsv()));
  if (!report) return absl::OkStatus();

  std::vector<std::string> labels = task.labels;
  if (!task.options.human()) labels.emplace_back("human");
  FOVEA_ASSIGN_OR_RETURN(const std::vector<DrawnExample> best_frames, best.Draw(*dataset, context.limits));
  FOVEA_ASSIGN_OR_RETURN(const std::vector<DrawnExample> worst_frames, worst.Draw(*dataset, context.limits));
  const std::string title = std::filesystem::canonical(task.dataset).filename();
  return Complete(report, RenderReport(title, ScoreTable(*dataset, labels, outcome), best_frames, worst_frames));
}

}  // namespace fovea
