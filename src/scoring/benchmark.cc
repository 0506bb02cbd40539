#include "src/scoring/benchmark.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"
#include "src/base/checkpoint.h"
#include "src/scoring/bootstrap.h"

namespace fovea {
namespace {

constexpr int kMaxCells = 4096;  // A side. It bounds the memory that a huge still takes.
constexpr double kDefaultSigmasPerSide = 32;
const cv::Size kCenterBiasSize(48, 48);

}  // namespace

absl::StatusOr<Map> CheckedMap(const Map& map, MapKind kind) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const bool logarithmic = kind == MapKind::kLogDensity;
  Map bounded = logarithmic ? map.clone() : map;
  if (logarithmic) bounded.setTo(-kLargest / 2, map < -kLargest / 2);  // The logarithm of 0 is a fair value.
  if (!cv::checkRange(bounded)) {
    return InvalidArgument("the map holds NaN or infinity");
  }
  double low = 0;
  double high = 0;
  cv::minMaxIdx(bounded, &low, &high);
  if (kind == MapKind::kDensity && low < 0) {
    return InvalidArgument(
        "the map holds {:g}, but a density is never negative; it may be a log density or plain saliency", low);
  }
  if (logarithmic && low >= 0 && std::abs(cv::sum(map)[0] - 1) < 0.01) {
    return InvalidArgument("the map is never negative and sums to 1, so it is a density and not a log density");
  }
  // Scaling by a power of two is exact, so it makes no ties, and it keeps sums and squares in range.
  const int exponent = std::clamp(std::ilogb(std::max({-low, high, 1e-300})), -126, 126);
  Map result = logarithmic ? Map(cv::max(bounded - high, -80)) : Map(map * std::ldexp(1.0, -exponent));
  if (logarithmic) cv::exp(result, result);
  return kind == MapKind::kSaliency ? result : ToDensity(result);
}

absl::StatusOr<Benchmark> Benchmark::Create(BenchmarkOptions options) {
  if (!(options.sigma_pixels == 0 || options.sigma_pixels >= 0.5)) {
    return InvalidArgument("sigma is {}; it is in pixels, and at least 0.5", options.sigma_pixels);
  }
  Benchmark benchmark;
  benchmark.options_ = std::move(options);
  return benchmark;
}

double Benchmark::SigmaFor(cv::Size display_size) const {
  return options_.sigma_pixels > 0 ? options_.sigma_pixels
                                   : std::max(display_size.width, display_size.height) / kDefaultSigmasPerSide;
}

absl::Status Benchmark::AddItem(const StimulusPoints& gaze) {
  const cv::Size size = gaze.display_size;
  if (SigmaFor(size) > std::max(size.width, size.height)) {
    return InvalidArgument("sigma is {} pixels, more than the {}x{} picture", SigmaFor(size), size.width, size.height);
  }
  if (items() == kMaxItems) return ResourceExhausted("there are more than {} items; score them in parts", kMaxItems);
  if (gaze_.points() + gaze.points.size() > kMaxPoints)
    return ResourceExhausted("the items bring more than {} points of gaze; send an even sample", kMaxPoints);
  gaze_.Add(gaze);
  means_.emplace_back(columns());
  return absl::OkStatus();
}

int64_t Benchmark::StateBytes() const {
  constexpr size_t kCopiesOfScores = 4;  // The sums, their means, a message and its bytes.
  const size_t center_bias_bytes = std::min(items(), kMaxCenterBiasItems) * kCenterBiasSize.area() * sizeof(float);
  const size_t column_bytes =
      center_bias_bytes + (items() * kCopiesOfScores + Bootstrap::kDraws) * sizeof(MetricScores);
  return static_cast<int64_t>(columns() * column_bytes + 2 * gaze_.points() * sizeof(cv::Point2d));
}

absl::Status Benchmark::AddToCenterBias(size_t item, std::span<const Map> maps) {
  if (density_sums_.size() == kMaxCenterBiasItems && !density_sums_.contains(item)) {
    return ResourceExhausted("more than {} items are marked `survey`; that many are enough for a centre bias",
                             kMaxCenterBiasItems);
  }
  DensitySums& density_sums = density_sums_[item];
  density_sums.sums.resize(maps.size());
  ++density_sums.frames;
  for (size_t model = 0; model < maps.size(); ++model) {
    if (!Derives(model)) continue;
    const Map small = ToDensity(Resample(maps[model], kCenterBiasSize));
    density_sums.sums[model] = density_sums.sums[model].empty() ? small : Map(density_sums.sums[model] + small);
  }
  return absl::OkStatus();
}

void Benchmark::ItemScorer::Prepare() const {
  const BenchmarkOptions& options = benchmark_.options_;
  const cv::Size size = benchmark_.display_size(item_);
  const double sigma = benchmark_.SigmaFor(size);
  const Map baseline = options.baseline ? options.baseline(size) : Map();
  stimulus_.emplace(benchmark_.gaze_, item_, sigma, baseline, kMaxCells);
  if (options.human) human_.emplace(benchmark_.gaze_, item_, sigma, baseline);
  center_biases_.resize(options.models.size());
  for (const auto& [other, density_sums] : benchmark_.density_sums_) {
    for (size_t model = 0; model < options.models.size(); ++model) {
      if (other == item_ || !benchmark_.Derives(model)) continue;
      Map& bias = center_biases_[model];
      if (bias.empty()) bias = Map::zeros(kCenterBiasSize);
      cv::scaleAdd(density_sums.sums[model], 1.0 / density_sums.frames, bias, bias);
    }
  }
}

std::vector<MetricScores> Benchmark::ItemScorer::Score(std::span<const Map> maps,
                                                       std::span<const GazePoint> gaze) const {
  std::call_once(prepared_, [this] { Prepare(); });
  const FrameScorer scorer(*stimulus_, gaze);
  std::vector<MetricScores> scores;
  for (size_t model = 0; model < maps.size(); ++model) {
    Checkpoint();
    scores.push_back(benchmark_.Derives(model) ? scorer.ScoreDensity(maps[model], center_biases_[model])
                                               : scorer.ScoreSaliency(maps[model]));
  }
  if (human_) scores.push_back(human_->Score(gaze));
  return scores;
}

void Benchmark::Record(size_t item, std::span<const MetricScores> frame_scores) {
  for (size_t column = 0; column < frame_scores.size(); ++column) means_[item][column].Add(frame_scores[column]);
}

std::vector<std::vector<MetricScores>> Benchmark::ItemMeans() const {
  std::vector<std::vector<MetricScores>> by_item;
  for (const std::vector<ScoreMean>& item : means_) {
    Checkpoint();
    std::ranges::transform(item, std::back_inserter(by_item.emplace_back()), &ScoreMean::value);
  }
  return by_item;
}

std::vector<std::string> Benchmark::Method() const {
  bool derives = false;
  for (size_t model = 0; model < options_.models.size(); ++model) derives |= Derives(model);
  bool samples = false;
  for (size_t item = 0; item < items(); ++item) samples |= gaze_.points() > GazePool::MaxNegatives(display_size(item));
  std::vector<std::string> lines = {
      "auc: against all pixels; a tie counts half.",
      "auc_judd: thresholds at the fixated values, against the unfixated pixels, with no noise added.",
      "auc_borji: thresholds at each tenth of the range, against all pixels; a fixated pixel counts once.",
      fmt::format("sauc: against the gaze on the other items ({} points on all{}); unknown for a single item.",
                  gaze_.points(), samples ? ", of which a small picture takes a random sample" : ""),
      "nss: the standard deviation divides by the number of pixels.",
      fmt::format("cc, sim, kl: against the gaze blurred with a sigma of {}; kl is in nats, and lower is better.",
                  options_.sigma_pixels > 0 ? fmt::format("{} px", options_.sigma_pixels)
                                            : fmt::format("1/{} of the picture's longer side", kDefaultSigmasPerSide)),
      fmt::format("ig: bits a point, over {}.", options_.baseline_name),
      derives
          ? "From a density each metric gets its best map: equalised for auc_borji, without the model's centre bias "
            "for sauc, blurred for cc, kl and sim. Plain saliency is scored as it is."
          : "Every map is scored as it is.",
      fmt::format("Scores are means over an item's frames with gaze, then over items. Intervals hold 95% of {} paired "
                  "draws of whole items.",
                  Bootstrap::kDraws)};
  if (options_.human) {
    lines.emplace_back(
        "human: each observer predicted by the others; for cc, sim and kl, one half of them by the other, which "
        "understates the ceiling.");
  }
  return lines;
}

absl::StatusOr<MetricScores> ScoreMap(const Map& map, cv::Size picture_size, std::span<const GazePoint> gaze,
                                      const MetricOptions& options) {
  if (map.empty() || gaze.empty()) return InvalidArgument("scoring needs a map and at least one gaze point");
  for (const std::span<const GazePoint> points : {gaze, std::span(options.other_gaze)}) {
    for (const auto& [pixel, observer] : points) {
      if (IsOnPicture(pixel, picture_size)) continue;
      return InvalidArgument("the gaze point ({}, {}) lies outside the {}x{} picture; leave such points out", pixel.x,
                             pixel.y, picture_size.width, picture_size.height);
    }
  }
  BenchmarkOptions settings{.models = {MapKind::kSaliency}, .sigma_pixels = options.sigma_pixels};
  if (!options.baseline.empty()) {
    const absl::StatusOr<Map> baseline = CheckedMap(options.baseline, MapKind::kDensity);
    FOVEA_RETURN_IF_ERROR(WithContext(baseline.status(), "the baseline"));
    settings.baseline = [density = *baseline](cv::Size) { return density; };
  }
  FOVEA_ASSIGN_OR_RETURN(const Map checked, CheckedMap(map, MapKind::kSaliency));
  FOVEA_ASSIGN_OR_RETURN(Benchmark benchmark, Benchmark::Create(std::move(settings)));
  FOVEA_RETURN_IF_ERROR(benchmark.AddItem({picture_size, {}}));
  FOVEA_RETURN_IF_ERROR(benchmark.AddItem({picture_size, options.other_gaze}));
  return Benchmark::ItemScorer(benchmark, /*item=*/0).Score({&checked, 1}, gaze).front();
}

}  // namespace fovea
