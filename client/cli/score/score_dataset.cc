#include "client/cli/score/score_dataset.h"

#include <thread>

#include "client/cli/score/outside_maps.h"
#include "client/cpp/send_window.h"
#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "fovea/v1/saliency_service.pb.h"
#include "fovea/wire/convert.h"
#include "src/render/thread_budget.h"
#include "src/runtime/worker_pool.h"
#include "src/scoring/benchmark.h"

namespace fovea {
namespace {

constexpr int kCenterBiasStep = 10;  // Frames. A centre bias needs no more.

class ScoreSender {
 public:
  ScoreSender(const Dataset& dataset, const v1::ScoreOptions& options,
              const std::vector<std::filesystem::path>& outside_paths, const CommandContext& context, ClientCall& call,
              const v1::StreamInfo& info, SendWindow& window)
      : dataset_(dataset),
        options_(options),
        outside_paths_(outside_paths),
        context_(context),
        call_(call),
        info_(info),
        window_(window) {}

  absl::Status SendAll() {
    const size_t items = dataset_.items().size();
    FOVEA_RETURN_IF_ERROR(SendItems());
    FOVEA_RETURN_IF_ERROR(AwaitRoom());
    const size_t surveyed = NeedsCenterBias() ? std::min(items, Benchmark::kMaxCenterBiasItems) : 0;
    for (size_t i = 0; i < surveyed; ++i) FOVEA_RETURN_IF_ERROR(SendFrames(i * items / surveyed, /*survey=*/true));
    for (size_t item = 0; item < items; ++item) FOVEA_RETURN_IF_ERROR(SendFrames(item, /*survey=*/false));
    return absl::OkStatus();
  }

 private:
  bool NeedsCenterBias() const {
    const bool has_density =
        !options_.models().empty() || std::ranges::any_of(options_.outside_models(), [](const auto& model) {
          return model.kind() != v1::MAP_KIND_SALIENCY;
        });
    return has_density && !options_.maps_as_they_are() && dataset_.items().size() > 1;
  }

  absl::Status SendItems() {
    double total = 0;
    for (const DatasetItem& item : dataset_.items()) total += static_cast<double>(item.gaze_points);
    const double share = std::min(1.0, (Benchmark::kMaxPoints - 1) / total);
    double due = 0;
    for (size_t i = 0; i < dataset_.items().size(); ++i) {
      FOVEA_RETURN_IF_ERROR(OpenMaps(i).status());  // So that missing maps are found before any work is done.
      FOVEA_ASSIGN_OR_RETURN(const std::vector<GazePoint> all, dataset_.Gaze(i));
      std::vector<GazePoint> sample;
      for (const GazePoint& point : all) {
        for (due += share; due >= 1; --due) sample.push_back(point);
      }
      v1::ScoreRequest request;
      request.mutable_item()->set_width(dataset_.items()[i].display_size.width);
      request.mutable_item()->set_height(dataset_.items()[i].display_size.height);
      *request.mutable_item()->mutable_gaze() = ToProto(sample);
      if (!call_.Write(request)) return absl::CancelledError();
    }
    return absl::OkStatus();
  }

  absl::Status SendFrames(size_t item, bool survey) {
    FOVEA_ASSIGN_OR_RETURN(const auto reader,
                           dataset_.Read(item, {.limits = context_.limits, .threads = budget_.decoder_threads}));
    FOVEA_ASSIGN_OR_RETURN(const auto outside, OpenMaps(item));
    uint32_t index = 0;
    for (;; ++index) {
      if (context_.interrupted) return absl::CancelledError("interrupted");
      FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
      if (!timed) break;
      ShowProgress(item, survey, timed->time);
      v1::ScoreRequest request;
      v1::ScoreRequest::Sample& sample = *request.mutable_sample();
      sample.set_item(item);
      sample.set_survey(survey && index % kCenterBiasStep == 0);
      if (!survey) *sample.mutable_gaze() = ToProto(reader->gaze());
      const bool counts = sample.survey() || !sample.gaze().x().empty();
      if (options_.models().empty()) {
        if (!counts) continue;
        sample.mutable_frame()->set_index(index);
        sample.mutable_frame()->set_time_seconds(Seconds(timed->time));
      } else {
        *sample.mutable_frame() = ShrunkToProto(*timed, info_.long_side(), index);
      }
      for (size_t i = 0; counts && i < outside.size(); ++i) {
        FOVEA_ASSIGN_OR_RETURN(const Map map, outside[i]->Read(index));
        *sample.add_maps() = ToProto(map);
      }
      if (!call_.Write(request)) return absl::CancelledError();
      FOVEA_RETURN_IF_ERROR(AwaitRoom());
    }
    for (const std::unique_ptr<OutsideMaps>& maps : outside) FOVEA_RETURN_IF_ERROR(maps->ExpectCount(index));
    return absl::OkStatus();
  }

  // For the next frame, before it is decoded.
  absl::Status AwaitRoom() {
    const bool limited = budget_.frames_at_once && !context_.remote;
    return window_.Await(limited ? *budget_.frames_at_once : info_.window()) ? absl::OkStatus()
                                                                             : absl::CancelledError();
  }

  absl::StatusOr<std::vector<std::unique_ptr<OutsideMaps>>> OpenMaps(size_t item) const {
    std::vector<std::unique_ptr<OutsideMaps>> maps;
    for (const std::filesystem::path& path : outside_paths_) {
      FOVEA_ASSIGN_OR_RETURN(maps.emplace_back(), OutsideMaps::Open(path, dataset_.items()[item],
                                                                    dataset_.items().size() == 1, context_.limits));
    }
    return maps;
  }

  void ShowProgress(size_t item, bool survey, Timestamp time) const {
    const DatasetItem& shown = dataset_.items()[item];
    const double within = shown.duration ? Seconds(time) / Seconds(*shown.duration) : 0;
    context_.console.Progress(shown.name,
                              (static_cast<double>(item) + within) / static_cast<double>(dataset_.items().size()),
                              survey ? "finding each model's centre bias" : "scoring");
  }

  const Dataset& dataset_;
  const v1::ScoreOptions& options_;
  const std::vector<std::filesystem::path>& outside_paths_;
  const CommandContext& context_;
  ClientCall& call_;
  const v1::StreamInfo& info_;
  SendWindow& window_;
  const ThreadBudget budget_ = ThreadBudget::For(context_.threads, AvailableCores());
};

// Pins the models in `open` to the versions that answer.
absl::StatusOr<ScoreOutcome> ScoreInOneCall(const Dataset& dataset, v1::ScoreRequest& open,
                                            const std::vector<std::filesystem::path>& outside_paths,
                                            const CommandContext& context,
                                            const std::function<absl::Status(const v1::FrameScores&)>& on_frame) {
  const std::unique_ptr<ClientCall> call = context.connection.Start(*v1::ScoreRequest::descriptor());
  call->Write(open);
  v1::ScoreResponse response;
  FOVEA_RETURN_IF_ERROR(call->Read(response).status());
  const v1::StreamInfo info = response.opened();
  open.mutable_open()->set_resume_token(info.resume_token());

  SendWindow window;
  absl::Status sent;
  std::thread sender([&] {
    sent = ScoreSender(dataset, open.open(), outside_paths, context, *call, info, window).SendAll();
    if (sent.ok()) call->CloseWriting();
    if (!sent.message().empty()) call->Cancel();  // With no message, the stream has ended and the receiver learns why.
  });
  const absl::Status received = [&]() -> absl::Status {
    while (true) {
      FOVEA_ASSIGN_OR_RETURN(const bool more, call->Read(response));
      if (response.has_summary()) return absl::OkStatus();
      const v1::FrameScores& frame = response.frame();
      if (!more || frame.item() >= dataset.items().size()) return absl::InternalError("the server sent no summary");
      if (frame.frame().has_error()) {
        return WithContext(FromProto(frame.frame().error()),
                           fmt::format("{}, frame {}", dataset.items()[frame.item()].name, frame.frame().index()));
      }
      if (!frame.scores().empty()) FOVEA_RETURN_IF_ERROR(on_frame(frame));
      window.Answered();
    }
  }();
  call->Cancel();
  window.Close();
  sender.join();
  FOVEA_RETURN_IF_ERROR(sent.message().empty() ? received : sent);
  return ScoreOutcome{{info.models().begin(), info.models().end()}, std::move(*response.mutable_summary())};
}

}  // namespace

// Only the server has the sums so far, so a run that loses it starts again, and skips frames already reported.
absl::StatusOr<ScoreOutcome> ScoreDataset(const Dataset& dataset, const v1::ScoreOptions& options,
                                          const std::vector<std::filesystem::path>& outside_paths,
                                          const CommandContext& context,
                                          const std::function<absl::Status(const v1::FrameScores&)>& on_frame) {
  v1::ScoreRequest open;
  *open.mutable_open() = options;
  int64_t handed_on = 0;
  return WithRetries(context.connection, [&] {
    int64_t seen = 0;
    return ScoreInOneCall(dataset, open, outside_paths, context, [&](const v1::FrameScores& frame) {
      if (++seen <= handed_on) return absl::OkStatus();
      handed_on = seen;
      return on_frame(frame);
    });
  });
}

}  // namespace fovea
