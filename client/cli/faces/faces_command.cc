#include <array>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "client/cli/command.h"
#include "client/cli/input/each_source.h"
#include "client/cli/input/open_input.h"
#include "client/cli/input/still_batch.h"
#include "client/cli/input/still_rows.h"
#include "client/cli/input/stream_frames.h"
#include "client/cli/results/result_folder.h"
#include "fovea/client/faces.h"
#include "fovea/wire/convert.h"
#include "src/base/pending_file.h"
#include "src/media/still/png_writer.h"
#include "src/payload/face.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

struct FacesTask {
  std::vector<std::string> inputs;
  v1::FaceOptions options;
  bool explain = false;  // Writes OUT/STEM.explain.png for each input's first frame.
  std::filesystem::path out = "fovea-out";
};

constexpr const char* kExplainSuffix = ".explain.png";
constexpr std::string_view kFacesHeader =
    "image,frame,x,y,w,h,score,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y,id,t,talking";

using FaceRows = std::vector<std::string>;

FaceRows RowsOfFaces(const Source& source, const auto& answer) {
  if (answer.faces().empty()) return {};
  FaceRows rows;
  for (const v1::Face& face : answer.faces()) {
    CsvRow row;
    row.Text(source.name).Integer(answer.frame().index());
    row.Integer(face.x()).Integer(face.y()).Integer(face.w()).Integer(face.h()).Number(face.score(), 6);
    const v1::FaceLandmarks& marks = face.landmarks();
    for (const float value : {marks.left_eye_x(), marks.left_eye_y(), marks.right_eye_x(), marks.right_eye_y(),
                              marks.mouth_x(), marks.mouth_y()}) {
      row.Number(value, 1);
    }
    row.Integer(face.id()).Number(answer.frame().time_seconds(), 3);
    rows.push_back(row.Number(face.has_talking() ? std::optional(face.talking()) : std::nullopt, 4).Line());
  }
  return rows;
}

absl::StatusOr<std::unique_ptr<DetectStream>> OpenDetection(const FacesTask& task, const CommandContext& context,
                                                            bool still, OverloadPolicy overload) {
  v1::DetectRequest::Open open;
  *open.mutable_options() = task.options;
  open.set_stills(still);
  open.set_explain(task.explain);
  open.set_overload(OverloadFor(overload));
  return DetectStream::Open(context.connection, open);
}

// A PNG of the rank-order network's maps, a layer in each row. The sooner a neuron fired, the brighter it is.
absl::StatusOr<std::string> FiringPicture(const v1::FrameFaces& answer) {
  // The input beside the ON and OFF cells, the orientations in two rows, and the features beside the face.
  constexpr std::array kMapsInRow = {3, 4, 4, 4};
  constexpr int kPanelSide = 288, kGap = 10, kCaption = 26;
  if (answer.firing_size() != std::reduce(kMapsInRow.begin(), kMapsInRow.end())) {
    return absl::InternalError("the server did not send the network's maps");
  }
  FOVEA_ASSIGN_OR_RETURN(const FiringMap input, FromProto(answer.firing(0)));
  const int zoom = std::max(1, kPanelSide / std::max(input.times.cols, input.times.rows));
  const cv::Size panel = input.times.size() * zoom;
  const cv::Size pitch(std::max(panel.width, 100) + kGap, panel.height + kCaption + kGap);
  cv::Mat3b sheet(pitch.height * static_cast<int>(kMapsInRow.size()), pitch.width * 4 + kGap, cv::Vec3b::all(255));

  for (int index = 0, top = kCaption; const int maps : kMapsInRow) {
    for (int column = 0; column < maps; ++column, ++index) {
      FOVEA_ASSIGN_OR_RETURN(const FiringMap map, FromProto(answer.firing(index)));
      cv::Mat shades = map.times;
      // Even the neuron that fired last is brighter than one that never did.
      if (index > 0) cv::addWeighted(map.times, 0.8, map.times > 0, 0.2, 0, shades);
      cv::resize(shades, shades, panel, 0, 0, cv::INTER_NEAREST);
      const cv::Point corner(kGap + column * pitch.width, top);
      cv::cvtColor(shades, sheet({corner, panel}), cv::COLOR_GRAY2BGR);
      cv::putText(sheet, map.name, corner - cv::Point(0, 7), cv::FONT_HERSHEY_SIMPLEX, 0.55, {}, 1, cv::LINE_AA);
    }
    top += pitch.height;
  }
  return EncodePng(sheet);
}

absl::Status WriteExplanation(const Source& source, const v1::FrameFaces& answer, ResultFolder& folder, ResultKind kind,
                              Console& console) {
  FOVEA_ASSIGN_OR_RETURN(const std::string png, FiringPicture(answer));
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<ResultSet> results, folder.Start(source));
  FOVEA_RETURN_IF_ERROR(
      results->Keep(kind, {{kExplainSuffix, [&](const auto& name) { return WriteWholeFile(name, png); }}}));
  console.Say("wrote " + results->kept().front());
  return absl::OkStatus();
}

// `folder` is for the explanations.
absl::Status DetectInSource(const Source& source, const FacesTask& task, const StillCall& still_call,
                            ThreadBudget budget, ResultFolder* folder, const CommandContext& context,
                            const std::function<void(FaceRows)>& take) {
  FOVEA_RETURN_IF_ERROR(source.error);
  std::atomic<bool> done = false;
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader,
                         OpenInput(source.location, context, budget.decoder_threads, done));
  const MediaInfo info = reader->info();
  if (info.still && !task.explain) {
    FOVEA_ASSIGN_OR_RETURN(const StillCall::Answer answer, still_call.Ask(*reader));
    take(RowsOfFaces(source, answer.prediction));
    return absl::OkStatus();
  }
  const OverloadPolicy overload = DefaultOverloadPolicy(source.location, info);
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<DetectStream> stream,
                         OpenDetection(task, context, info.still, overload));

  int64_t frames = 0;
  const auto use = [&](const TimedPicture& timed, v1::FrameFaces& answer) {
    FOVEA_RETURN_IF_ERROR(FromProto(answer.frame().error()));
    if (answer.frame().skipped()) return absl::OkStatus();
    take(RowsOfFaces(source, answer));
    if (!info.still)
      context.console.Progress(source.label, ShareDone(info, timed.time), fmt::format("{} frames", frames));
    if (frames++ > 0 || !task.explain) return context.console.CheckResultsAreRead();
    return WriteExplanation(source, answer, *folder, KindOfResult(source, info.live, /*read_to_end=*/true),
                            context.console);
  };
  const StreamingResult result = StreamFrames(
      *reader, *stream,
      {.overload = overload, .frames_at_once = budget.frames_at_once, .stop_reading = [&] { done = true; }}, use);
  if (context.interrupted)
    return source.IsStream() ? absl::OkStatus() : absl::CancelledError("interrupted; the table is incomplete");
  FOVEA_RETURN_IF_ERROR(result.answers);
  FOVEA_RETURN_IF_ERROR(result.source);
  return frames == 0 ? InvalidArgument("it has no frames") : absl::OkStatus();
}

// Prints a row for each face: those of the stills in their order, and then those of the other inputs. It reports an
// input that fails and goes on to the next; the result is then false. An error means that nothing could be done.
absl::StatusOr<bool> ListFaces(const FacesTask& task, const CommandContext& context) {
  // A trial stream reports a wrong model once, not for each input, and tells how far stills may be shrunk.
  FOVEA_ASSIGN_OR_RETURN(auto trial, OpenDetection(task, context, /*still=*/true, OverloadPolicy::kEveryFrame));
  StillCall still_call = {.connection = context.connection, .long_side = trial->info().long_side()};
  still_call.options.add_analyses(v1::ANALYSIS_FACES);
  *still_call.options.mutable_faces() = task.options;
  trial.reset();
  FOVEA_ASSIGN_OR_RETURN(const OutputLayout layout, LayoutOf(task.out, {kExplainSuffix}));
  const std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  std::unique_ptr<ResultFolder> folder;
  if (task.explain) {
    FOVEA_ASSIGN_OR_RETURN(folder, ResultFolder::Open(layout, sources, context.console));
  }

  context.console.Result(kFacesHeader);
  StillRowPrinter stills(sources, context.console);
  const PredictionWork by_prediction = {still_call, [&](const Source& source, const v1::Prediction& prediction) {
                                          stills.Finish(source, RowsOfFaces(source, prediction));
                                          return absl::OkStatus();
                                        }};
  const auto detect = [&](const Source& source, ThreadBudget budget) {
    const bool side_by_side = source.LooksLikeStill();
    FaceRows held;
    const absl::Status status =
        DetectInSource(source, task, still_call, budget, folder.get(), context, [&](const FaceRows& rows) {
          for (const std::string& row : rows) side_by_side ? held.push_back(row) : context.console.Result(row);
        });
    if (side_by_side) stills.Finish(source, std::move(held));
    return status;
  };
  return ForEachSource(sources, context, /*encodes=*/false, detect, task.explain ? nullptr : &by_prediction);
}

}  // namespace

Command AddFacesCommand(CLI::App& parent) {
  const auto task = std::make_shared<FacesTask>();
  CLI::App* app =
      AddCommand(parent, "faces",
                 "Find the faces in videos and photos\n"
                 "It prints CSV, with a row for each face: its box, eyes, mouth, confidence and whether it talks",
                 "# List the faces in a folder of photos and in a video\n"
                 "fovea faces photos/ clip.mp4 > faces.csv");
  AddInputsArgument(*app, task->inputs);
  AddFaceFlags(*app, "--model", "--min-score", task->options);
  CLI::Option* explain = app->add_flag(
      "--explain", task->explain, "Use the rank-order detector, and draw when its neurons fired in NAME.explain.png");
  app->add_option("--out", task->out, "The folder for those pictures")->type_name("DIR")->needs(explain);
  app->callback([task] {
    if (task->explain && task->options.model().empty()) task->options.set_model("rank-order");
  });
  return {app, [task](const CommandContext& context) { return ListFaces(*task, context); }};
}

}  // namespace fovea
