// What `fovea crop`, `fovea encode` and `fovea reframe` hand to the library's jobs.
#pragma once

#include "client/cli/command_context.h"
#include "client/cli/input/inputs.h"
#include "fovea/render/job_options.h"
#include "fovea/v1/face.pb.h"
#include "src/render/saliency_source.h"

namespace fovea {

// With the predictions of the --server, or else of an Analyzer. It fails if the `request` would for every input.
// The context must outlive the result.
absl::StatusOr<JobOptions> MakeJobOptions(const v1::SaliencyModel& model, const v1::FaceOptions& faces,
                                          const std::optional<SaliencyRequest>& request, const CommandContext& context);

// The options with one input's progress bar. The source and the console must outlive the result.
JobOptions JobOptionsFor(const Source& source, JobOptions options, Console& console);

}  // namespace fovea
