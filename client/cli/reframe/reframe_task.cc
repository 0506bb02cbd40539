#include "client/cli/reframe/reframe_task.h"

#include <numeric>

#include "client/cli/input/each_source.h"
#include "client/cli/input/still_rows.h"
#include "client/cli/reframe/job_setup.h"
#include "client/cli/results/result_folder.h"
#include "src/render/export/timeline.h"
#include "src/render/reframe/densities_file.h"
#include "src/render/reframe/targets.h"

namespace fovea {
namespace {

// All that videos and stills may give. A video's comes first.
OutputLayout ReframedFiles(const ReframeOptions& options) {
  OutputLayout layout = {.has_other_suffixes = true};
  for (const bool still : {false, true}) {
    for (const ReframeOutput output : OutputsOf(options, still)) {
      for (size_t target = 0; target < options.targets.size(); ++target) {
        const std::string suffix = SuffixOf(options, target, output, still);
        if (std::ranges::count(layout.suffixes, suffix) == 0) layout.suffixes.push_back(suffix);
        const cv::Size size = options.targets[target].size;
        if (output != ReframeOutput::kPlan)
          layout.shapes_by_suffix[suffix] = fmt::format("{}x{}", size.width, size.height);
      }
    }
  }
  if (OutputsOf(options, false).contains(ReframeOutput::kPlan)) layout.suffixes.emplace_back(kDensitiesSuffix);
  return layout;
}

// If `out` names a file, the options are narrowed to that one.
absl::StatusOr<OutputLayout> LayOutReframed(const std::filesystem::path& out, ReframeOptions& options) {
  OutputLayout layout = ReframedFiles(options);
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout place, LayoutOf(out, layout.suffixes));
  if (!place.file_name.empty()) {
    if (options.targets.size() > 1 || options.write.size() > 1) {
      return InvalidArgument("{} can hold one result, but more are asked for; name a folder", out.string());
    }
    if (options.write.empty())
      options.write = {out.extension() == ".json" ? ReframeOutput::kPlan : ReframeOutput::kVideo};
    const double aspect = AspectOf(options.targets.front(), options);
    layout.shape = fmt::format("reframe {:.4f} {}", aspect, layout.shapes_by_suffix[place.suffixes.front()]);
    layout.shapes_by_suffix.clear();
    layout.suffixes = place.suffixes;
  }
  layout.folder = place.folder;
  layout.file_name = place.file_name;
  return layout;
}

// The plan STEM-2.9x16.plan.json replaces the video beside it, and not that of STEM's own plan.
void NumberAsPlan(const std::string& plan_name, Source& source) {
  const std::string stem = plan_name.substr(0, plan_name.find('.', source.stem.size()));
  if (IsNumberedFrom(source.stem, stem)) source.stem = stem;
}

std::string ClockTime(double seconds) {
  const int64_t tenths = std::llround(seconds * 10);
  return fmt::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
}

void ListLeastConfident(const EditPlan& plan, Console& console) {
  constexpr size_t kListed = 5;
  std::vector<size_t> order(plan.segments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return plan.segments[index].confidence; });
  order.resize(std::min(order.size(), kListed));
  for (const size_t index : order) {
    const Segment& segment = plan.segments[index];
    console.Say(fmt::format("  {:.2f}  {} to {}  {:<13} {:<6}  {}", segment.confidence,
                            ClockTime(segment.first_seconds), ClockTime(segment.last_seconds),
                            fmt::format("segments[{}]", index), LayoutWord(segment.layout), segment.reason));
  }
}

void DescribeReframed(const Source& source, const ReframeSummary& summary, Console& console) {
  for (const std::string& note : summary.notes) console.Say(fmt::format("{}: {}", source.label, note));
  if (summary.still) return;
  for (const auto& [size, plan, bitrate] : summary.targets) {
    console.Say(fmt::format("{}: {} frames of {}x{}{}, in {} segment{}; least confidence first:", source.label,
                            plan.source.frames, size.width, size.height,
                            bitrate > 0 ? fmt::format(" at {:.0f} kbit/s", bitrate / 1000) : "", plan.segments.size(),
                            plan.segments.size() == 1 ? "" : "s"));
    ListLeastConfident(plan, console);
  }
}

// Gives the names of the files that it has kept, also after an error.
absl::Status ReframeSource(const Source& source, ReframeOptions options, ResultFolder& folder, Console& console,
                           std::vector<std::string>& names) {
  const OutputLayout& layout = folder.layout();
  FOVEA_ASSIGN_OR_RETURN(const auto results, folder.Start(source, /*grow=*/source.IsStream()));
  std::filesystem::path stem = results->PathOf("");
  const bool named = !layout.file_name.empty();
  if (named) {
    stem.replace_extension();
    options.targets.front().name = "";  // A recording grows under the name that the user has given.
  }
  options.keep = [&](const ReframeSummary& summary, std::vector<PendingResult> files) {
    if (named) {
      const std::string wanted = layout.suffixes.front();
      std::erase_if(files, [&](const PendingResult& file) { return !wanted.ends_with(file.suffix); });
      if (files.empty()) {
        return InvalidArgument("it is a {}, so it cannot become {}; name a folder", summary.still ? "still" : "video",
                               layout.file_name.string());
      }
      files.front().suffix = wanted;
    }
    const absl::Status kept = results->Keep(KindOfResult(source, summary.live, summary.complete), files);
    names = results->kept();
    if (!kept.ok() || (names.empty() && !files.empty())) return kept.ok() ? absl::CancelledError() : kept;
    DescribeReframed(source, summary, console);
    return absl::OkStatus();
  };
  return ReframeFile(source.location, stem, options).status();
}

}  // namespace

absl::StatusOr<bool> ReframeInputs(const ReframeTask& task, const CommandContext& context) {
  ReframeOptions common = task.options;
  const auto request = common.plan ? std::nullopt : std::optional(SaliencyRequest{.scenes = task.scene});
  FOVEA_ASSIGN_OR_RETURN(common.job, MakeJobOptions(task.model, task.faces, request, context));
  common.job.analyzer.scene = task.scene;
  FOVEA_RETURN_IF_ERROR(common.Validate());
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout layout, LayOutReframed(task.out, common));
  std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  for (Source& source : sources) NumberAsPlan(common.plan_file.filename(), source);
  FOVEA_ASSIGN_OR_RETURN(const auto folder, ResultFolder::Open(layout, sources, context.console));

  const auto still_count = std::ranges::count_if(sources, &Source::LooksLikeStill);
  StillRowPrinter stills(sources, context.console);
  return ForEachSource(sources, context, /*encodes=*/true, [&](const Source& source, ThreadBudget) {
    const bool side_by_side = source.LooksLikeStill();
    ReframeOptions options = common;
    options.job = JobOptionsFor(source, common.job, context.console);
    if (side_by_side) options.job.analyzer.threads = std::max<int>(1, context.threads / still_count);
    std::vector<std::string> names;
    absl::Status status = ReframeSource(source, std::move(options), *folder, context.console, names);
    if (side_by_side) {
      stills.Finish(source, std::move(names));
    } else {
      for (const std::string& name : names) context.console.Result(name);
    }
    return status;
  });
}

}  // namespace fovea
