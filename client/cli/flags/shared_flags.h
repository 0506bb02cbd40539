// The flags that several commands take. What they set must outlive the parsing.
#pragma once

#include "client/cli/datasets/dataset.h"
#include "client/head/head_options.h"
#include "fovea/media/transcode_options.h"
#include "fovea/v1/gaze_service.pb.h"
#include "src/program/flags.h"
#include "src/table/track_table.h"

namespace fovea {

// Throws an error as CLI::ValidationError, which makes it wrong usage.
void RequireValid(const absl::Status& status);

void AddInputsArgument(CLI::App& app, std::vector<std::string>& inputs);

// A flag that takes some of `choices`, with commas between them.
void AddListFlag(CLI::App& app, const std::string& name, std::vector<std::string>& list,
                 const std::vector<std::string>& choices, const std::string& description);

// A width and a height, both above 0. Throws CLI::ValidationError.
cv::Size ParseSizeFlag(const std::string& flag, const std::string& text);
CLI::Option* AddSizeFlag(CLI::App& app, const std::string& name, const std::function<void(cv::Size)>& set,
                         const std::string& description);

// An aspect as people write it: 9:16, 9/16, 9x16, 2.39:1 or 0.5625. It gives the width over the height.
std::optional<double> ParseAspect(const std::string& text);
double ParseAspectFlag(const std::string& text);  // Throws CLI::ValidationError, also for one out of range.
CLI::Option* AddAspectFlag(CLI::App& app, const std::function<void(double)>& set, const std::string& description);

// A model's name, or weights such as "gbvs=0.8+pqft=0.2". Throws CLI::ValidationError.
v1::SaliencyModel ParseModelFlag(const std::string& text);
void AddModelFlag(CLI::App& app, v1::SaliencyModel& model);

// --smallest-face, and the face model and the minimum score under these names.
void AddFaceFlags(CLI::App& app, const std::string& model_flag, const std::string& score_flag,
                  v1::FaceOptions& options);

CLI::Option* AddSmallestBallFlag(CLI::App& app, const std::function<void(const double&)>& set);
void AddBallFlags(CLI::App& app, v1::BallOptions& options);

// --remembered, --target and --motor-map. What they do not name stays unset.
void AddDecisionFlags(CLI::App& app, v1::PredictOptions& options, const std::string& motor_map_help);

// In encoding_flags.cc: all of the options but the size.
void AddEncodingFlags(CLI::App& app, TranscodeOptions& video, double& strength);

// In head_flags.cc.
void AddHeadFlags(CLI::App& app, HeadOptions& head);

// In table_flags.cc: for any table, for tables of ball tracks, and for tables of gaze.
void AddTableFlags(CLI::App& app, TableOptions& options);
void AddTrackTableFlags(CLI::App& app, TrackTableOptions& options);
void AddDatasetFlags(CLI::App& app, DatasetOptions& options);

}  // namespace fovea
