#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "src/scoring/frame_scorer.h"
#include "src/scoring/human_ceiling.h"

namespace fovea {

// What a model's maps hold.
enum class MapKind { kDensity, kLogDensity, kSaliency };

// The map as it is scored: a density that sums to 1, or plain saliency. InvalidArgument if it cannot be of that kind.
absl::StatusOr<Map> CheckedMap(const Map& map, MapKind kind);

struct BenchmarkOptions {
  std::vector<MapKind> models;
  bool human = false;        // Adds the human ceiling after the models.
  bool as_they_are = false;  // Scores a density like plain saliency, with no map derived for each metric.
  double sigma_pixels = 0;   // 0 for 1/32 of each picture's longer side.
  // The baseline of information gain for a picture of that size. Unset for the uniform density.
  std::function<Map(cv::Size)> baseline;
  std::string baseline_name = "a uniform density";
};

// Scores several models on several items, each a video or a still, in memory that does not grow with their length.
// First add all items, then add some frames to the centre bias, then score frames.
class Benchmark {
 public:
  static constexpr size_t kMaxItems = 100'000;
  static constexpr size_t kMaxPoints = 1 << 18;
  static constexpr size_t kMaxCenterBiasItems = 256;

  // Scores the frames of one item. Thread-safe. The benchmark must outlive it, and nothing may be added to that
  // meanwhile.
  class ItemScorer {
   public:
    ItemScorer(const Benchmark& benchmark, size_t item) : benchmark_(benchmark), item_(item) {}

    // `maps` come from CheckedMap(), one for each model. `gaze` is not empty.
    std::vector<MetricScores> Score(std::span<const Map> maps, std::span<const GazePoint> gaze) const;

   private:
    void Prepare() const;

    const Benchmark& benchmark_;
    const size_t item_;
    mutable std::once_flag prepared_;
    mutable std::optional<Stimulus> stimulus_;
    mutable std::optional<HumanCeiling> human_;
    mutable std::vector<Map> center_biases_;
  };

  static absl::StatusOr<Benchmark> Create(BenchmarkOptions options);

  // The points are the negatives of shuffled AUC for the other items: all of the item's gaze, or an even sample.
  absl::Status AddItem(const StimulusPoints& gaze);

  size_t items() const { return gaze_.stimuli(); }
  size_t columns() const { return options_.models.size() + (options_.human ? 1 : 0); }
  cv::Size display_size(size_t item) const { return gaze_.display_size(item); }

  // About its peak memory, including ItemMeans() and a summary of them.
  int64_t StateBytes() const;

  // Counts one frame's maps towards each model's mean density, which is its centre bias.
  absl::Status AddToCenterBias(size_t item, std::span<const Map> maps);

  void Record(size_t item, std::span<const MetricScores> frame_scores);

  // The mean over each item's recorded frames: [item][column].
  std::vector<std::vector<MetricScores>> ItemMeans() const;

  // What was measured, in sentences.
  std::vector<std::string> Method() const;

 private:
  struct DensitySums {
    std::vector<Map> sums;
    int frames = 0;
  };

  double SigmaFor(cv::Size display_size) const;
  bool Derives(size_t model) const { return !options_.as_they_are && options_.models[model] != MapKind::kSaliency; }

  BenchmarkOptions options_;
  GazePool gaze_;
  std::map<size_t, DensitySums> density_sums_;
  std::vector<std::vector<ScoreMean>> means_;
};

}  // namespace fovea
