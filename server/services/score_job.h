#pragma once

#include <memory>

#include "fovea/v1/saliency_service.pb.h"
#include "server/sessions/session.h"
#include "src/engine/engine.h"
#include "src/scoring/benchmark.h"

namespace fovea {

// What the jobs of one Score call share. It outlives them.
struct ScoreSetup {
  Benchmark benchmark;
  std::optional<Engine> engine;  // Unset if all models are outside ones.
  std::vector<std::pair<std::string, MapKind>> outside_models;
  bool return_map = false;
};

// What the jobs of consecutive frames of one item share.
struct ItemRun {
  ItemRun(const ScoreSetup& setup, size_t item);

  size_t item;
  std::shared_ptr<Pipeline> pipeline;
  Benchmark::ItemScorer scorer;
};

// Surveys or scores one frame. A fault in the sample goes into its own answer.
std::unique_ptr<Job> MakeScoreJob(ScoreSetup& setup, std::shared_ptr<ItemRun> run, v1::ScoreRequest::Sample sample,
                                  const SessionContext& context);

}  // namespace fovea
