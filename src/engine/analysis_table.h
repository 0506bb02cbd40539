// Every analysis that fovea offers. The Analyzer's options, the Predict calls, the metrics' labels and the command line
// all follow from this table. A new analysis is a file in src/engine/analyses and a line in analysis_table.cc.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "fovea/analyzer.h"
#include "fovea/base/status.h"
#include "fovea/v1/gaze_service.pb.h"
#include "src/gaze/analysis.h"
#include "src/models/model_kinds.h"
#include "src/models/model_loader.h"

namespace fovea {

inline constexpr int kMaxSaliencyModels = 32;

// What an analysis is opened with, beside its options.
struct AnalysisHost {
  ModelLoader& models;  // A model that is loaded through it is listed, pinned and metered.
  // Counts memory that each stream of the analysis holds from its start, or refuses it. `work` and `remedy` are for the
  // message. By default there is no limit.
  std::function<absl::Status(int64_t bytes, std::string_view work, std::string_view remedy)> reserve =
      [](auto... /*ignored*/) { return absl::OkStatus(); };
  int max_points = kMaxRememberedPoints;
};

// What a pipeline is made for.
struct PipelineUse {
  bool still = false;
  bool fixed_camera = false;  // Whatever the options say, no pan-tilt head took the frames.
  uint32_t last_track_id = 0;
};

// Makes an instance that has seen no frame, from models that are already loaded. Thread-safe.
using AnalysisMaker = std::function<std::unique_ptr<Analysis>(const PipelineUse& use)>;

// All that the product knows of one analysis. Its steps are in the Analysis that it makes.
class AnalysisKind {
 public:
  struct Facts {
    std::string_view name;  // In AnalyzerOptions::analyses and in the metrics.
    // What asks for it in PredictOptions.analyses, spelt like the name. Unspecified if setting its options does.
    v1::Analysis in_api;
    std::vector<std::string_view> needs;  // The analyses whose results it reads. They come before it in the table.
    bool uses_sound = false;              // It reads Frame::sound(), which is otherwise left empty.
  };

  explicit AnalysisKind(Facts facts) : facts_(std::move(facts)) {}
  virtual ~AnalysisKind() = default;

  const Facts& facts() const { return facts_; }

  // These two are called only if it is to run, and Open() only with options that Validate() has passed.
  virtual absl::Status Validate(const AnalyzerOptions& /*options*/) const { return absl::OkStatus(); }
  virtual absl::StatusOr<AnalysisMaker> Open(const AnalyzerOptions& options, const AnalysisHost& host) const = 0;

  // Its part of the conversions from and to the API. Both are called whether it runs or not, and `asked` is false also
  // if it ran only for another's sake.
  virtual absl::Status ReadOptions(const v1::PredictOptions& proto, AnalyzerOptions& options) const = 0;
  virtual void WriteAnswer(const Prediction& prediction, bool asked, v1::Prediction& answer) const = 0;

 private:
  Facts facts_;
};

// In the order in which they update a frame, and in which their models are listed.
std::span<const AnalysisKind* const> AnalysisTable();

// Whether the options name it, or one that needs it.
bool RunsAnalysis(const AnalyzerOptions& options, std::string_view name);

}  // namespace fovea
