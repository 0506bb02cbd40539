#include "bench/library/jobs.h"
#include "client/cli/datasets/dataset.h"
#include "client/cli/faces/face_labels.h"
#include "src/engine/engine.h"
#include "src/face/rank_order.h"
#include "src/fusion/fit.h"
#include "src/fusion/frame_sampler.h"
#include "src/saliency/model_maps.h"
#include "src/scoring/benchmark.h"

namespace fovea {
namespace {

// Hands `use` each frame of an item, planned but not yet measured.
using PlannedFrameUse = std::function<void(int index, FrameWork& work, const std::vector<GazePoint>& gaze)>;
int ForEachPlannedFrame(const Dataset& dataset, size_t item, Pipeline& pipeline, const PlannedFrameUse& use) {
  const auto reader = dataset.Read(item, {}).value();
  int index = 0;
  for (; const auto timed = reader->Next().value(); ++index) {
    FrameWork work = pipeline.Plan(std::make_shared<const Frame>(timed->picture, timed->time));
    use(index, work, reader->gaze());
  }
  return index;
}

}  // namespace

int64_t ScoreFrames(JobArguments dataset) {
  constexpr int kCenterBiasStep = 10;  // As `fovea score` has it.
  const auto data = Dataset::Open(dataset[0], {}, {}).value();
  const size_t items = data->items().size();
  Benchmark benchmark = Benchmark::Create({.models = {MapKind::kDensity}}).value();
  for (size_t i = 0; i < items; ++i) Require(benchmark.AddItem({data->items()[i].display_size, data->Gaze(i).value()}));
  const ModelSource built_in;
  ModelLoader models(built_in.catalogue());
  const Engine engine = Engine::Create({.analyses = {"map"}}, {models}).value();
  int64_t frames = 0;
  for (const bool survey : {true, false}) {
    for (size_t item = 0; item < items; ++item) {
      const std::shared_ptr<Pipeline> pipeline = engine.NewPipeline();
      const Benchmark::ItemScorer scorer(benchmark, item);
      frames += ForEachPlannedFrame(*data, item, *pipeline, [&](int index, FrameWork& work, const auto& gaze) {
        if (survey ? index % kCenterBiasStep != 0 : gaze.empty()) return;
        pipeline->Measure(work);
        const std::array maps = {CheckedMap(work.prediction.densities.front().map, MapKind::kDensity).value()};
        survey ? Require(benchmark.AddToCenterBias(item, maps)) : benchmark.Record(item, scorer.Score(maps, gaze));
      });
    }
  }
  return frames;
}

int64_t FitFrames(JobArguments dataset) {
  const std::vector<std::string> names = {"learned", "faces"};
  const FitOptions options{.base = 0, .offset = 1e-4};  // The server's defaults.
  const auto data = Dataset::Open(dataset[0], {}, {}).value();
  ModelMaps members;
  for (const std::string& name : names) members.Add(*FindSaliencyModel(name));
  FrameSampler sampler({});
  for (size_t item = 0; item < data->items().size(); ++item) {
    Pipeline shots;
    sampler.BeginItem("");
    ForEachPlannedFrame(*data, item, shots, [&](int, FrameWork& work, const auto& gaze) {
      members.Advance(work.window);
      const std::shared_ptr<FitFrame> place = gaze.empty() ? nullptr : sampler.Offer();
      if (!place) return;
      const Frame& frame = members.frame();
      *place = FitFrame::From(members.Compute(), frame.size(View::k88), gaze, frame.display_size(), options.offset);
    });
  }
  return FitFusion(names, sampler.Take(), options).value().frames;
}

int64_t TrainOnFaces(JobArguments table) {
  RankOrderTrainer trainer;
  const std::vector<LabelledPicture> pictures = ReadFaceLabels(table[0]).value();
  for (const auto& [file, labels] : pictures) {
    const Frame frame(MediaReader::Open(file, {}).value()->Next().value()->picture, {}, Detail::k11264);
    for (const FaceLabel& label : labels) Require(trainer.Add(frame.DetailedGray(Detail::k11264), label.face));
  }
  Require(trainer.Finish().status());
  return trainer.faces();
}

}  // namespace fovea
