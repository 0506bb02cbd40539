#include "client/cli/score/score_table.h"

#include <fmt/ranges.h>

#include "fovea/fusion/fusion.h"
#include "src/payload/scores.h"

namespace fovea {
namespace {

constexpr int kDecimals = 6;

Estimate EstimateFromProto(const v1::ScoreSummary::Estimate& estimate) {
  return {FromProto(estimate.mean()), FromProto(estimate.low()), FromProto(estimate.high())};
}

MetricScores Negated(MetricScores scores) {
  for (double& score : scores) score = -score;
  return scores;
}

std::string FormatEstimate(const Estimate& estimate, Metric metric) {
  if (std::isnan(estimate.mean[metric])) return "unknown";
  const std::string mean = fmt::format("{:.3f}", estimate.mean[metric]);
  return std::isnan(estimate.low[metric])
             ? mean
             : fmt::format("{} ({:.3f} to {:.3f})", mean, estimate.low[metric], estimate.high[metric]);
}

// The paper's search picks by AUC.
std::optional<std::string> BestOfPaperSearch(const ScoreTable& table) {
  std::optional<std::string> line;
  double best = 0;
  for (const auto& [name, fusion] : PaperSearchFusions()) {
    const size_t model = std::ranges::find(table.labels(), name) - table.labels().begin();
    if (model == table.labels().size() || !(table.OfModel(model).mean[kAuc] > best)) continue;
    best = table.OfModel(model).mean[kAuc];
    std::vector<std::string> terms;
    for (const Fusion::Member& member : fusion.members)
      terms.push_back(fmt::format("{}={}", member.model, member.weight));
    line = fmt::format("The search's best by auc is {}: --model {}", name, fmt::join(terms, "+"));
  }
  return line;
}

}  // namespace

std::string WithMetricNames(CsvRow row) {
  for (const std::string_view name : kMetricNames) row.Text(name);
  return row.Line();
}

std::string WithScores(CsvRow row, const MetricScores& scores) {
  for (const double score : scores) row.Number(score, kDecimals);
  return row.Line();
}

MetricScores ScoreTable::OfItem(size_t item, size_t model) const {
  return FromProto(summary_.items(static_cast<int>(item)).scores(static_cast<int>(model)));
}

Estimate ScoreTable::OfModel(size_t model) const { return EstimateFromProto(summary_.models(static_cast<int>(model))); }

Estimate ScoreTable::OfDifference(size_t model, size_t other) const {
  for (const v1::ScoreSummary::Difference& difference : summary_.differences()) {
    if (difference.model() == model && difference.other() == other) return EstimateFromProto(difference.estimate());
    if (difference.model() != other || difference.other() != model) continue;
    const Estimate reversed = EstimateFromProto(difference.estimate());
    return {Negated(reversed.mean), Negated(reversed.high), Negated(reversed.low)};
  }
  return {};
}

std::map<std::string, std::vector<MetricScores>> ScoreTable::BySet() const {
  std::map<std::string, std::vector<ScoreMean>> means;
  for (size_t item = 0; item < items().size(); ++item) {
    std::vector<ScoreMean>& set = means.try_emplace(items()[item].set, labels_.size()).first->second;
    for (size_t model = 0; model < labels_.size(); ++model) set[model].Add(OfItem(item, model));
  }
  std::map<std::string, std::vector<MetricScores>> by_set;
  if (means.size() == 1) return by_set;
  for (const auto& [set, models] : means) {
    for (const ScoreMean& mean : models) by_set[set].push_back(mean.value());
  }
  return by_set;
}

size_t ScoreTable::BestModel() const {
  size_t best_model = 0;
  for (size_t model = 1; model < labels_.size(); ++model) {
    if (labels_[model] != "human" && OfModel(model).mean[kNss] > OfModel(best_model).mean[kNss]) best_model = model;
  }
  return best_model;
}

std::vector<std::string> ScoreTable::Method() const {
  const GazeStats stats = dataset_.stats();
  std::vector<std::string> lines = {
      fmt::format("Scored {} {}. Items: {}. {}", stats.kept, stats.unit, items().size(), stats.LeftOut())};
  lines.insert(lines.end(), stats.notes.begin(), stats.notes.end());
  if (labels_.back() == "human" && std::isnan(OfModel(labels_.size() - 1).mean[kNss])) {
    lines.emplace_back("The human ceiling needs two observers on a frame; name their column with --observer-column.");
  }
  lines.push_back(fmt::format("Models: {}.", fmt::join(versions_, ", ")));
  lines.insert(lines.end(), summary_.method().begin(), summary_.method().end());
  return lines;
}

std::string ScoreTable::Csv() const {
  std::string text = WithMetricNames(CsvRow().Text("item").Text("model"));
  for (size_t item = 0; item < items().size(); ++item) {
    const std::string& name = items()[item].name;
    for (size_t model = 0; model < labels_.size(); ++model) {
      text += WithScores(CsvRow().Text(name == "mean" ? "./mean" : name).Text(labels_[model]), OfItem(item, model));
    }
  }
  for (size_t model = 0; model < labels_.size(); ++model)
    text += WithScores(CsvRow().Text("mean").Text(labels_[model]), OfModel(model).mean);
  return text;
}

std::string ScoreTable::IntervalsCsv() const {
  std::string text = "model,minus,metric,mean,low,high\n";
  const auto add = [&](size_t model, std::string_view other, const Estimate& estimate) {
    for (int metric = 0; metric < kMetricCount; ++metric) {
      CsvRow row;
      row.Text(labels_[model]).Text(other).Text(kMetricNames[metric]);
      for (const MetricScores& scores : {estimate.mean, estimate.low, estimate.high})
        row.Number(scores[metric], kDecimals);
      text += row.Line();
    }
  };
  for (size_t model = 0; model < labels_.size(); ++model) add(model, "", OfModel(model));
  for (size_t model = 0; model < labels_.size(); ++model) {
    for (size_t other = model + 1; other < labels_.size(); ++other)
      add(model, labels_[other], OfDifference(model, other));
  }
  return text;
}

std::vector<std::string> ScoreTable::Summary() const {
  const size_t best_model = BestModel();
  size_t width = 5;
  for (const std::string& label : labels_) width = std::max(width, label.size());
  const auto line = [&](auto... cells) { return fmt::format("{1:{0}}  {2:24}  {3:24}  {4}", width, cells...); };
  std::vector<std::string> lines = {
      line("model", "auc", "nss", labels_.size() > 1 ? "nss minus " + labels_[best_model] + "'s" : "")};
  for (size_t model = 0; model < labels_.size(); ++model) {
    lines.push_back(line(labels_[model], FormatEstimate(OfModel(model), kAuc), FormatEstimate(OfModel(model), kNss),
                         model == best_model ? "" : FormatEstimate(OfDifference(model, best_model), kNss)));
  }
  if (std::optional<std::string> line = BestOfPaperSearch(*this)) lines.push_back(*std::move(line));
  return lines;
}

}  // namespace fovea
