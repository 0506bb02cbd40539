// A benchmark's results, and their plain forms.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/cli/score/score_dataset.h"
#include "src/scoring/bootstrap.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {

class ScoreTable {
 public:
  // The dataset and the outcome must outlive it. `labels` name the outcome's models, or the first so many.
  ScoreTable(const Dataset& dataset, std::vector<std::string> labels, const ScoreOutcome& outcome)
      : dataset_(dataset), labels_(std::move(labels)), versions_(outcome.models), summary_(outcome.summary) {}

  const std::vector<std::string>& labels() const { return labels_; }
  const std::vector<DatasetItem>& items() const { return dataset_.items(); }

  MetricScores OfItem(size_t item, size_t model) const;
  Estimate OfModel(size_t model) const;
  Estimate OfDifference(size_t model, size_t other) const;

  // Each set's mean for each model. Empty if there is only one set.
  std::map<std::string, std::vector<MetricScores>> BySet() const;

  // The model with the highest NSS, the human ceiling aside.
  size_t BestModel() const;

  // What was scored, and how.
  std::vector<std::string> Method() const;

  std::string Csv() const;
  std::string IntervalsCsv() const;
  std::vector<std::string> Summary() const;  // For a terminal.

 private:
  const Dataset& dataset_;
  std::vector<std::string> labels_;
  std::vector<std::string> versions_;
  const v1::ScoreSummary& summary_;
};

// The row with the metrics' names, or their values, added.
std::string WithMetricNames(CsvRow row);
std::string WithScores(CsvRow row, const MetricScores& scores);

}  // namespace fovea
