#pragma once

#include <functional>

#include "client/head/evaluator.h"
#include "client/head/simulated_head.h"
#include "fovea/base/limits.h"

namespace fovea {

struct SimulationOptions {
  HeadOptions head;
  v1::MapMethod method = v1::MAP_METHOD_SPARSE;
  uint32_t max_corrective = 5;
  uint64_t seed = 1;
  int evaluation_targets = 1000;
  std::string name;  // For storing the map; may be empty.
};

// A server calibrates a simulated head. It learns of the head only what a real one would tell it.
class Simulation {
 public:
  static absl::StatusOr<Simulation> Start(const Connection& connection, const cv::Mat3b& scene,
                                          const SimulationOptions& options);

  // Continues until this many runs have finished in all.
  absl::Status RunUntil(uint32_t runs);

  absl::StatusOr<Accuracy> Evaluate() { return Evaluate(stream_, progress_.runs()); }

  // Evaluates any stream's map on the head as it is now. Each `round` has other targets, and none affects the learning.
  template <typename Stream>
  absl::StatusOr<Accuracy> Evaluate(Stream& stream, uint32_t round) {
    return EvaluateWith([&](v1::MapQuery query) { return stream.Query(std::move(query)); }, round);
  }

  SimulatedHead& head() { return head_; }
  CalibrateStream& stream() { return stream_; }
  const v1::CalibrationProgress& progress() const { return progress_; }

 private:
  using MapQueryFunction = std::function<absl::StatusOr<v1::MapAnswers>(v1::MapQuery)>;

  Simulation(const SimulationOptions& options, const cv::Mat3b& scene, CalibrateStream stream)
      : options_(options), head_(options.head, scene, options.seed), stream_(std::move(stream)) {}

  absl::StatusOr<Accuracy> EvaluateWith(const MapQueryFunction& query_map, uint32_t round);

  SimulationOptions options_;
  SimulatedHead head_;
  CalibrateStream stream_;
  v1::CalibrationProgress progress_;
};

// The first picture of a still or a video, at a size that suits the head's wall.
absl::StatusOr<cv::Mat3b> ReadScene(const std::string& input, const HeadOptions& head, const FrameLimits& limits = {});

}  // namespace fovea
