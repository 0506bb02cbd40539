#include "src/render/reframe/targets.h"

#include <algorithm>
#include <cmath>

#include "fovea/base/status.h"
#include "fovea/encode.h"
#include "src/media/compose/composition.h"
#include "src/reframe/framing.h"

namespace fovea {
namespace {

std::string NameOfTarget(const ReframeOptions& options, const ReframeTarget& target, bool still) {
  if (target.name) return *target.name;
  const std::string aspect = AspectName(AspectOf(target, options));
  const auto sharing = std::ranges::count_if(
      options.targets, [&](const ReframeTarget& other) { return AspectName(AspectOf(other, options)) == aspect; });
  const bool by_size = !target.size.empty() && (sharing > 1 || (still && !target.aspect));
  return by_size ? fmt::format("{}x{}", target.size.width, target.size.height) : aspect;
}

absl::Status CheckTarget(const ReframeTarget& target, const ReframeOptions& options) {
  const double aspect = AspectOf(target, options);
  if (options.plan && target.aspect && !HaveSameShape(*target.aspect, aspect)) {
    return InvalidArgument("the plan is for {}, not for {}; leave out ReframeTarget::aspect", AspectName(aspect),
                           AspectName(*target.aspect));
  }
  if (target.name && target.name->find('/') != std::string::npos) {
    return InvalidArgument("a target's name is '{}'; it must have no slash", *target.name);
  }
  const cv::Size size = target.size;
  if (size != cv::Size() && size.empty()) {
    return InvalidArgument("ReframeTarget::size is {}x{}; give one such as 1080x1920", size.width, size.height);
  }
  FOVEA_RETURN_IF_ERROR(CheckAspect(aspect));
  if (size.empty()) return absl::OkStatus();
  FOVEA_RETURN_IF_ERROR(WithContext(options.job.reading.limits.Check(size.width, size.height), "ReframeTarget::size"));
  if (HaveSameShape(size.aspectRatio(), aspect)) return absl::OkStatus();
  return InvalidArgument("ReframeTarget::size {}x{} does not have the shape of {}; {}x{} does", size.width, size.height,
                         options.plan ? "the plan" : "ReframeTarget::aspect", 2 * std::lround(size.height * aspect / 2),
                         size.height);
}

}  // namespace

absl::Status ReframeOptions::Validate() const {
  constexpr size_t kMaxTargets = 32;
  if (targets.empty() || targets.size() > kMaxTargets) {
    return InvalidArgument("there are {} aspects and sizes; give from 1 to {}", targets.size(), kMaxTargets);
  }
  FOVEA_RETURN_IF_ERROR(plan ? plan->Validate() : director.Validate());
  for (const ReframeTarget& target : targets) FOVEA_RETURN_IF_ERROR(CheckTarget(target, *this));
  for (const bool of_still : {false, true}) {
    std::set<std::string> names;
    for (const ReframeTarget& target : targets) {
      const auto [name, is_new] = names.insert(NameOfTarget(*this, target, of_still));
      if (!is_new) return InvalidArgument("'{}' is asked for twice; give each aspect or size once", *name);
    }
  }
  if (still.quality < 1 || still.quality > 100) {
    return InvalidArgument("quality is {}; it must be from 1 to 100", still.quality);
  }
  EncodeOptions encoding = {.strength = strength, .video = video, .job = job};
  encoding.video.size = {};
  return encoding.Validate();
}

double AspectOf(const ReframeTarget& target, const ReframeOptions& options) {
  if (options.plan) return options.plan->aspect;
  return target.aspect.value_or(target.size.empty() ? options.director.aspect : target.size.aspectRatio());
}

std::string AspectName(double aspect) {
  // 608x1080 is as near to 9:16 as even sides get.
  for (const auto& [most_parts, tolerance] : {std::pair(32, 1e-5), {16, 3e-3}}) {
    for (int height = 1; height <= most_parts; ++height) {
      const double width = std::round(aspect * height);
      if (width > most_parts || std::abs(width / height / aspect - 1) > tolerance) continue;
      return fmt::format("{}x{}", width, height);
    }
  }
  return aspect > 1 ? fmt::format("{:.3g}x1", aspect) : fmt::format("1x{:.3g}", 1 / aspect);
}

bool HaveSameShape(double aspect, double other) { return std::max(aspect / other, other / aspect) <= kUnseenStretch; }

cv::Size DefaultVideoSize(cv::Size source, double aspect) {
  constexpr double kRounding = 1.005;  // 16:9 at 480 rows is 852, 853 or 854 wide.
  const auto [shorter, longer] = std::minmax(source.width, source.height);
  for (const int side : {1080, 720, 540, 480, 360}) {
    const int other = 2 * static_cast<int>(std::lround(side * std::max(aspect, 1 / aspect) / 2));
    if (side <= shorter && other <= longer * kRounding)
      return aspect < 1 ? cv::Size(side, other) : cv::Size(other, side);
  }
  const cv::Size window = CropSize(source, aspect);
  return {std::max(window.width, 2), std::max(window.height, 2)};
}

cv::Size DefaultStillSize(const EditPlan& plan) {
  const std::vector<Pane> panes = plan.SegmentAt(0).PanesAt(0);
  if (panes.front().output == Pane().output) return panes.front().source.size();
  return CropSize(plan.source.size, plan.aspect);
}

std::set<ReframeOutput> OutputsOf(const ReframeOptions& options, bool still) {
  using enum ReframeOutput;
  if (options.write.empty()) return still || options.plan ? std::set{kVideo} : std::set{kVideo, kPlan};
  std::set<ReframeOutput> outputs = options.write;
  if (!still) return outputs;
  if (outputs.erase(kPoster) > 0) outputs.insert(kVideo);
  outputs.erase(kOtio);
  outputs.erase(kMlt);
  return outputs;
}

std::string SuffixOf(const ReframeOptions& options, size_t target, ReframeOutput output, bool still) {
  const std::string name = NameOfTarget(options, options.targets.at(target), still);
  const std::string picture = std::array{".jpg", ".png", ".webp"}.at(static_cast<size_t>(options.still.format));
  const std::array<std::string, 6> endings = {still ? picture : ".mp4", ".plan.json", ".panes.csv", ".otio", ".mlt",
                                              ".poster" + picture};
  return (name.empty() ? "" : ".") + name + endings.at(static_cast<size_t>(output));
}

}  // namespace fovea
