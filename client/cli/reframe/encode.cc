#include "client/cli/reframe/encode.h"

#include <cmath>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>

#include "client/cli/input/each_source.h"
#include "client/cli/input/open_input.h"
#include "client/cli/reframe/plan_file.h"
#include "client/cli/results/result_folder.h"

namespace fovea {
namespace {

// The encoders land a long video on its bitrate, but miss with a short one. Its last pass is then repeated.
constexpr double kBitrateTolerance = 0.02;
constexpr int kMostRepeats = 2;
constexpr const char* kEncodedSuffix = ".mp4";

class InputEncoding {
 public:
  InputEncoding(const Source& source, ResultSet& results, const EncodeTask& task, ThreadBudget budget,
                const CommandContext& context)
      : source_(source), results_(results), task_(task), budget_(budget), context_(context) {
    setup_.threads = budget.encoder_threads;
    setup_.recording = source.IsStream();
    setup_.reconnecting = ReconnectingOf(context);
  }

  absl::Status Run() { return source_.IsStream() ? EncodeStream() : EncodeFile(); }

 private:
  struct Attempt {
    std::unique_ptr<Transcoder> transcoder;  // Finished.
    TranscodeSummary summary;
  };

  // What comes from a stream cannot be read again, so it takes one pass, and is kept however it ends.
  absl::Status EncodeStream() {
    FOVEA_ASSIGN_OR_RETURN(Attempt attempt, Open());
    Transcoder& transcoder = *attempt.transcoder;
    EmphasisPlanner planner(task_.strength, /*look_ahead=*/false);
    // What comes over HTTP may be a file, whose sender waits. A live one then drops what it must by itself.
    const bool can_wait = source_.location.starts_with("http") || source_.location.starts_with("ftp");
    int64_t skipped = 0;
    // Counting the pictures, which the transcoder keeps anyway, bounds their memory.
    const StreamingOptions streaming = {
        .overload = can_wait ? OverloadPolicy::kEveryFrame
                             : DefaultOverloadPolicy(source_.location, transcoder.reader().info()),
        .frames_at_once = budget_.frames_at_once,
        .keep_pictures = true,
        .stop_reading = [this] { done_ = true; },
        .on_skip = [&](Timestamp time) { transcoder.Skip(time); }};
    const StreamingResult result = FollowAttention(transcoder.reader(), task_.attention, streaming, context_,
                                                   [&](const MediaInfo& info, FrameAttention frame) {
                                                     ShowProgress(info, frame.time, "encoding");
                                                     if (frame.density.empty()) {
                                                       transcoder.Skip(frame.time);
                                                       ++skipped;
                                                       return absl::OkStatus();
                                                     }
                                                     planner.Add(std::move(frame));
                                                     return transcoder.Write(*planner.Take());
                                                   });
    absl::Status status = result.answers.ok() ? result.source : result.answers;
    absl::StatusOr<TranscodeSummary> summary = transcoder.Finish();
    if (summary.ok()) attempt.summary = *summary;
    if (skipped > 0) {
      attempt.summary.notes.push_back(
          fmt::format("{} frames were left out to keep up; try a faster --preset or a smaller --size", skipped));
    }
    status.Update(summary.ok() ? Keep(attempt, status.ok() && !context_.interrupted) : summary.status());
    return status;
  }

  absl::Status EncodeFile() {
    FOVEA_RETURN_IF_ERROR(Open().status());  // A track that cannot be kept is reported before any work.
    FOVEA_ASSIGN_OR_RETURN(PlanFile plans, PlanFile::Create(output_));
    damage_ = Analyse(plans);
    FOVEA_RETURN_IF_ERROR(Interruption());
    if (plans.frames() == 0 || !(damage_.ok() || absl::IsDataLoss(damage_))) return damage_;
    if (options_.size.empty()) options_.size = plans.UsualSize();
    setup_.frame_rate = plans.FrameRate();
    FOVEA_ASSIGN_OR_RETURN(const Attempt attempt, options_.bitrate > 0 ? MeetBitrate(plans) : Pass(plans, "encoding"));
    FOVEA_RETURN_IF_ERROR(Keep(attempt, damage_.ok()));
    return damage_;
  }

  absl::Status Analyse(PlanFile& plans) {
    EmphasisPlanner planner(task_.strength, /*look_ahead=*/true);
    const auto keep_ready = [&] {
      while (const std::optional<FrameRoi> budget = planner.Take()) FOVEA_RETURN_IF_ERROR(plans.Add(*budget));
      return absl::OkStatus();
    };
    absl::Status status =
        PlanAttention(source_, task_.attention, budget_, context_, [&](const MediaInfo& info, FrameAttention frame) {
          ShowProgress(info, frame.time, "looking");
          planner.Add(std::move(frame));
          return keep_ready();
        });
    planner.End();
    FOVEA_RETURN_IF_ERROR(keep_ready());
    return status;
  }

  absl::StatusOr<Attempt> MeetBitrate(const PlanFile& plans) {
    std::string folder = output_.parent_path() / ".fovea-passes-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + folder);
    const absl::Cleanup remove_folder = [&] {
      std::error_code ignored;
      std::filesystem::remove_all(folder, ignored);
    };
    setup_.pass = {.folder = folder, .first = true};
    FOVEA_RETURN_IF_ERROR(Pass(plans, "measuring").status());
    setup_.pass->first = false;
    FOVEA_ASSIGN_OR_RETURN(Attempt best, Pass(plans, "encoding"));

    const auto wanted = static_cast<double>(task_.video.bitrate);
    const auto miss = [&](const Attempt& attempt) { return std::abs(attempt.summary.bitrate / wanted - 1); };
    for (int repeat = 0; repeat < kMostRepeats && miss(best) > kBitrateTolerance; ++repeat) {
      const double scale = wanted / best.summary.bitrate;
      const int64_t asked = 1000 * std::max(1L, std::lround(static_cast<double>(options_.bitrate) * scale / 1000));
      // Far off, the pictures have no use for more bits or cannot do with fewer.
      if (scale < 0.5 || scale > 2 || std::exchange(options_.bitrate, asked) == asked) break;
      absl::StatusOr<Attempt> next = Pass(plans, "adjusting the size");
      FOVEA_RETURN_IF_ERROR(Interruption());
      if (!next.ok() || miss(*next) >= miss(best)) break;
      best = *std::move(next);
    }
    if (best.summary.bitrate > 1.1 * wanted)
      best.summary.notes.emplace_back("the encoder could not go as low as --bitrate");
    return best;
  }

  absl::StatusOr<Attempt> Pass(const PlanFile& plans, std::string_view stage) {
    FOVEA_ASSIGN_OR_RETURN(Attempt attempt, Open());
    MediaReader& reader = attempt.transcoder->reader();
    const absl::Status written = plans.ForEach([&](const FrameRoi& budget) {
      FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader.Next());
      if (!timed || timed->time != budget.time) return absl::AbortedError("it changed while it was read; try again");
      ShowProgress(reader.info(), budget.time, stage);
      return attempt.transcoder->Write(budget);
    });
    // Sound may go on after the last picture, and be cut short there.
    if (written.ok()) damage_.Update(reader.Next().status());
    FOVEA_RETURN_IF_ERROR(Interruption());
    FOVEA_RETURN_IF_ERROR(written);
    FOVEA_ASSIGN_OR_RETURN(attempt.summary, attempt.transcoder->Finish());
    return attempt;
  }

  absl::StatusOr<Attempt> Open() {
    const ReaderOptions reading = ReadingOf(context_, budget_.decoder_threads, done_);
    Attempt attempt;
    FOVEA_ASSIGN_OR_RETURN(attempt.transcoder, Transcoder::Open(source_.location, reading, output_, options_, setup_));
    return attempt;
  }

  absl::Status Keep(const Attempt& attempt, bool read_to_end) {
    Transcoder& transcoder = *attempt.transcoder;
    FOVEA_RETURN_IF_ERROR(results_.Keep(KindOfResult(source_, transcoder.reader().info().live, read_to_end),
                                        {{kEncodedSuffix, [&](const auto& name) { return transcoder.Commit(name); }}}));
    if (results_.kept().empty()) return absl::CancelledError();
    const TranscodeSummary& summary = attempt.summary;
    for (const std::string& note : summary.notes) context_.console.Say(fmt::format("{}: {}", source_.label, note));
    context_.console.Say(fmt::format("{}: {} frames of {}x{} at {:.0f} kbit/s", source_.label, summary.frames,
                                     summary.size.width, summary.size.height, summary.bitrate / 1000));
    context_.console.Result(results_.kept().front());
    return absl::OkStatus();
  }

  absl::Status Interruption() const {
    return context_.interrupted ? absl::CancelledError("interrupted; nothing was written") : absl::OkStatus();
  }

  void ShowProgress(const MediaInfo& info, Timestamp time, std::string_view stage) {
    context_.console.Progress(source_.label, ShareDone(info, time), fmt::format("{}, {:.0f} s", stage, Seconds(time)));
  }

  const Source& source_;
  ResultSet& results_;
  const EncodeTask& task_;
  const ThreadBudget budget_;
  const CommandContext& context_;
  const std::filesystem::path output_ = results_.PathOf(kEncodedSuffix);
  TranscodeOptions options_ = task_.video;
  TranscodeSetup setup_;
  std::atomic<bool> done_ = false;
  absl::Status damage_;  // A truncated file is encoded as far as it goes.
};

}  // namespace

absl::StatusOr<bool> EncodeVideos(const EncodeTask& task, const CommandContext& context) {
  if (!task.video.size.empty()) {
    FOVEA_RETURN_IF_ERROR(WithContext(context.limits.Check(task.video.size.width, task.video.size.height), "--size"));
  }
  FOVEA_RETURN_IF_ERROR(CheckAttentionSettings(task.attention, context));
  FOVEA_ASSIGN_OR_RETURN(OutputLayout layout, LayoutOf(task.out, {kEncodedSuffix}));
  layout.for_stills = false;
  layout.shape =
      fmt::format("{:.4f} {}x{}", task.attention.aspect.value_or(0), task.video.size.width, task.video.size.height);
  const std::vector<Source> sources = ListSources(task.inputs, layout, &context.console);
  FOVEA_ASSIGN_OR_RETURN(const auto folder, ResultFolder::Open(layout, sources, context.console));
  return ForEachSource(sources, context, /*encodes=*/true, [&](const Source& source, ThreadBudget budget) {
    // A file's passes run one after the other, so each can have the threads.
    if (!source.IsStream()) budget.encoder_threads = std::max(1, context.threads - (budget.decoder_threads - 1));
    FOVEA_ASSIGN_OR_RETURN(const auto results, folder->Start(source, /*grow=*/source.IsStream()));
    return InputEncoding(source, *results, task, budget, context).Run();
  });
}

}  // namespace fovea
