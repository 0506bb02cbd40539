#include "client/cli/score/report.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <kainjow/mustache.hpp>
#include <opencv2/core.hpp>

#include "client/cli/drawing/overlay_painter.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "fovea/wire/convert.h"
#include "report.html.h"
#include "src/media/still/png_writer.h"

namespace fovea {
namespace {

constexpr size_t kExamples = 4;
constexpr double kLongSide = 480;

absl::StatusOr<std::string> HeatMapPng(const Picture& picture, const Map& density) {
  const cv::Size shown = picture.geometry.DisplaySize();
  const double scale = kLongSide / std::max(shown.width, shown.height);
  cv::Mat3b painted = Render(picture, {cvCeil(shown.width * scale), cvCeil(shown.height * scale)});
  PaintStill({.density = density}, shown, painted);
  return EncodePng(painted);
}

namespace mustache = kainjow::mustache;
using mustache::list;
using mustache::object;

std::string Decimal(double value) { return std::isnan(value) ? "–" : fmt::format("{:.3f}", value); }

object Cell(double value, bool marked = false, double low = NAN, double high = NAN) {
  return {{"value", Decimal(value)},
          {"marked", marked},
          {"interval", std::isnan(low) ? "" : Decimal(low) + " to " + Decimal(high)}};
}

list MetricColumns() {
  list columns = {"model"};
  for (const std::string_view name : kMetricNames) columns.emplace_back(std::string(name));
  return columns;
}

// A row for each model, and a column for each metric.
template <typename IsMarked>
object EstimateTable(const std::string& heading, const std::string& note,
                     const std::vector<std::pair<std::string, Estimate>>& estimates, IsMarked is_marked) {
  list rows;
  for (const auto& [name, estimate] : estimates) {
    list cells;
    for (int m = 0; m < kMetricCount; ++m)
      cells.emplace_back(Cell(estimate.mean[m], is_marked(estimate, m), estimate.low[m], estimate.high[m]));
    rows.emplace_back(object{{"name", name}, {"cells", cells}});
  }
  return {{"heading", heading}, {"note", note}, {"columns", MetricColumns()}, {"rows", rows}};
}

// Nothing if the metric is unknown for every model.
std::optional<object> Plot(const std::vector<std::pair<std::string, Estimate>>& estimates, int metric) {
  double least = INFINITY;
  double most = -INFINITY;
  for (const auto& [name, estimate] : estimates) {
    least = std::fmin(least, std::fmin(estimate.low[metric], estimate.mean[metric]));
    most = std::fmax(most, std::fmax(estimate.high[metric], estimate.mean[metric]));
  }
  if (least > most) return std::nullopt;
  const double rough = std::max(most - least, 0.01) / 4;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
  const int first = static_cast<int>(std::floor(least / step));
  const int last = static_cast<int>(std::floor(most / step)) + 1;
  const auto place = [&](double value) { return fmt::format("{:.1f}", 100 * (value / step - first) / (last - first)); };
  list ticks;
  for (int tick = first; tick <= last; ++tick)
    ticks.emplace_back(object{{"at", place(tick * step)}, {"label", fmt::format("{:g}", tick * step)}});
  list marks;
  for (const auto& [name, estimate] : estimates) {
    const double mean = estimate.mean[metric];
    if (std::isnan(mean)) continue;
    marks.emplace_back(object{{"name", name},
                              {"mean", place(mean)},
                              {"low", place(std::fmin(estimate.low[metric], mean))},
                              {"high", place(std::fmax(estimate.high[metric], mean))}});
  }
  return object{{"metric", std::string(kMetricNames[metric]) + (metric == kKl ? " (lower is better)" : "")},
                {"ticks", ticks},
                {"marks", marks}};
}

object MeansTable(const ScoreTable& table) {
  std::vector<std::pair<std::string, Estimate>> estimates;
  MetricScores best = kUnknownScores;
  for (size_t model = 0; model < table.labels().size(); ++model) {
    const auto& [name, estimate] = estimates.emplace_back(table.labels()[model], table.OfModel(model));
    for (int m = 0; m < kMetricCount && name != "human"; ++m)
      best[m] = m == kKl ? std::fmin(best[m], estimate.mean[m]) : std::fmax(best[m], estimate.mean[m]);
  }
  object result =
      EstimateTable("Scores",
                    "Means over the items, with 95% intervals if there are several. The best model is in bold; higher "
                    "is better, except for kl.",
                    estimates, [&](const Estimate& estimate, int m) { return estimate.mean[m] == best[m]; });
  list plots;
  for (int metric = 0; metric < kMetricCount; ++metric) {
    if (const std::optional<object> plot = Plot(estimates, metric)) plots.emplace_back(*plot);
  }
  result["plotted"] = object{{"plots", plots}};
  return result;
}

object DifferencesTable(const ScoreTable& table) {
  const size_t best_model = table.BestModel();
  std::vector<std::pair<std::string, Estimate>> estimates;
  for (size_t model = 0; model < table.labels().size(); ++model) {
    if (model != best_model) estimates.emplace_back(table.labels()[model], table.OfDifference(model, best_model));
  }
  return EstimateTable("Differences from " + table.labels()[best_model],
                       "Paired by item. A difference is in bold if its 95% interval leaves out 0.", estimates,
                       [](const Estimate& estimate, int m) { return estimate.low[m] > 0 || estimate.high[m] < 0; });
}

object SetTable(const ScoreTable& table, const std::string& set, const std::vector<MetricScores>& means) {
  std::vector<std::pair<std::string, Estimate>> estimates;
  for (size_t model = 0; model < means.size(); ++model)
    estimates.emplace_back(table.labels()[model], Estimate{.mean = means[model]});
  return EstimateTable("Set " + set, "", estimates, [](const Estimate&, int) { return false; });
}

object ItemsTable(const ScoreTable& table) {
  list columns = {"item"};
  for (const std::string& label : table.labels()) columns.emplace_back(label);
  list rows;
  for (size_t item = 0; item < table.items().size(); ++item) {
    list cells;
    for (size_t model = 0; model < table.labels().size(); ++model)
      cells.emplace_back(Cell(table.OfItem(item, model)[kNss]));
    rows.emplace_back(object{{"name", table.items()[item].name}, {"cells", cells}});
  }
  return {{"heading", "NSS by item"}, {"columns", columns}, {"rows", rows}, {"folded", rows.size() > 25}};
}

object Gallery(const std::string& heading, const std::vector<DrawnExample>& examples, const ScoreTable& table) {
  constexpr size_t kMaxDots = 400;
  list figures;
  for (const DrawnExample& example : examples) {
    list points;
    for (size_t i = 0; i < example.gaze.size(); i += 1 + example.gaze.size() / kMaxDots) {
      points.emplace_back(
          object{{"x", Decimal(example.gaze[i].pixel.x + 0.5)}, {"y", Decimal(example.gaze[i].pixel.y + 0.5)}});
    }
    const DatasetItem& item = table.items()[example.item];
    figures.emplace_back(
        object{{"caption", fmt::format("{}{}: NSS {:.2f}", item.name,
                                       item.still ? "" : fmt::format(", frame {}", example.frame), example.nss)},
               {"width", std::to_string(example.display_size.width)},
               {"height", std::to_string(example.display_size.height)},
               {"radius", Decimal(example.display_size.width / 90.0)},
               {"png", absl::Base64Escape(example.png)},
               {"points", points}});
  }
  return {{"heading", heading}, {"examples", figures}};
}

}  // namespace

void ExamplePicker::Offer(const v1::FrameScores& frame) {
  if (!frame.scores(0).has_nss()) return;
  const auto merit = [this](const v1::FrameScores& scored) { return sign_ * scored.scores(0).nss(); };
  if (kept_.size() == kExamples && merit(frame) <= merit(kept_.back())) return;
  const auto is_near = [&](const v1::FrameScores& other) {
    return other.item() == frame.item() &&
           frame.frame().time_seconds() - other.frame().time_seconds() < spread_seconds_;
  };
  if (std::ranges::any_of(kept_, [&](const auto& other) { return is_near(other) && merit(other) >= merit(frame); }))
    return;
  std::erase_if(kept_, is_near);
  kept_.insert(std::ranges::upper_bound(kept_, merit(frame), std::greater(), merit), frame);
  if (kept_.size() > kExamples) kept_.pop_back();
}

absl::StatusOr<std::vector<DrawnExample>> ExamplePicker::Draw(const Dataset& dataset, const FrameLimits& limits) const {
  std::vector<DrawnExample> drawn;
  for (const v1::FrameScores& frame : kept_) {
    FOVEA_ASSIGN_OR_RETURN(const auto reader, dataset.Read(frame.item(), {.limits = limits}));
    std::optional<TimedPicture> timed;
    for (uint32_t index = 0; index <= frame.frame().index(); ++index) {
      FOVEA_ASSIGN_OR_RETURN(timed, reader->Next());
    }
    if (!timed) return InvalidArgument("{} changed while it was scored", dataset.items()[frame.item()].name);
    FOVEA_ASSIGN_OR_RETURN(std::string png, HeatMapPng(timed->picture, FromProto(frame.map()).value_or(Map())));
    drawn.push_back({frame.item(), frame.frame().index(), frame.scores(0).nss(), std::move(png),
                     timed->picture.geometry.DisplaySize(), reader->gaze()});
  }
  return drawn;
}

std::string RenderReport(const std::string& title, const ScoreTable& table, const std::vector<DrawnExample>& best,
                         const std::vector<DrawnExample>& worst) {
  list tables = {MeansTable(table)};
  if (table.labels().size() > 1) tables.emplace_back(DifferencesTable(table));
  for (const auto& [set, means] : table.BySet()) tables.emplace_back(SetTable(table, set, means));
  tables.emplace_back(ItemsTable(table));
  const std::vector<std::string> method = table.Method();
  const std::string& first = table.labels().front();
  return mustache::mustache(std::string(kReportHtml))
      .render(object{{"title", title},
                     {"tables", tables},
                     {"galleries", list{Gallery("The best frames of " + first, best, table),
                                        Gallery("The worst frames of " + first, worst, table)}},
                     {"method", list(method.begin(), method.end())}});
}

}  // namespace fovea
