#include "src/media/write/transcoder.h"

#include "fovea/base/status.h"
#include "src/media/write/frame_fitter.h"
#include "src/media/write/loss_report.h"
#include "src/media/write/mp4_file.h"
#include "src/media/write/picture_encoder.h"
#include "src/media/write/source_video.h"

namespace fovea {
namespace {

// Sound that starts earlier than this before the first picture delays the pictures. Less is codec priming.
constexpr int64_t kLongestPriming = 50'000;

EncoderSettings SettingsFor(const TranscodeOptions& options, const TranscodeSetup& setup, const SourceFacts& facts,
                            bool hdr) {
  const bool hevc = options.codec.value_or(hdr ? OutputCodec::kHevc : OutputCodec::kH264) == OutputCodec::kHevc;
  EncoderSettings settings = {.codec = hevc ? AV_CODEC_ID_HEVC : AV_CODEC_ID_H264,
                              .preset = options.preset,
                              .crf = options.crf,
                              .bitrate = options.bitrate,
                              .threads = setup.threads,
                              .time_unit = facts.time_unit};
  const double stated = av_q2d(facts.frame_rate);
  if (stated > 0 && stated <= 1000) settings.frame_rate = facts.frame_rate;
  if (setup.frame_rate && std::abs(av_q2d(settings.frame_rate) / *setup.frame_rate - 1) > 5e-4) {
    settings.frame_rate = av_d2q(std::clamp(*setup.frame_rate, 0.001, 1000.0), 100'000);
  }
  if (setup.pass) {
    settings.flags = setup.pass->first ? AV_CODEC_FLAG_PASS1 : AV_CODEC_FLAG_PASS2;
    settings.parameters["stats"] = setup.pass->folder / "pass";
    // libavcodec's wrapper for x265 ignores those flags.
    if (hevc) settings.parameters.emplace("pass", setup.pass->first ? "1" : "2");
  }
  if (!options.keep_grain) {
    settings.parameters.emplace(hevc ? "psy-rd" : "psy", "0");
    if (hevc) settings.parameters.emplace("psy-rdoq", "0");
  }
  return settings;
}

class Mp4Transcoder : public Transcoder {
 public:
  Mp4Transcoder(std::unique_ptr<SourceVideo> source, std::unique_ptr<Mp4File> file, TranscodeOptions options,
                TranscodeSetup setup)
      : options_(std::move(options)),
        setup_(std::move(setup)),
        source_(std::move(source)),
        facts_(source_->facts()),
        tags_(source_->tags()),
        aux_tracks_(source_->KeepSound()),
        file_(std::move(file)) {}

  absl::Status Start() {
    if (facts_.dolby_vision_only) {
      return InvalidArgument(
          "it is Dolby Vision of profile 5, whose colours FFmpeg cannot read; use an HDR10 or HLG copy");
    }
    if (only_measures()) return absl::OkStatus();  // A first pass needs only the pictures.
    for (const AuxTrack& track : aux_tracks_->tracks()) {
      if (track.is_telemetry() && !options_.keep_private_tags) {
        losses_.Withhold(track.Name());
        continue;
      }
      const absl::Status added =
          file_->AddTrack(track, {.title = tags_.TitleOf(track), .keep_private_cues = options_.keep_private_tags});
      if (!added.ok()) losses_.AddLost(track, Message(added));
    }
    if (options_.drop_unfit_tracks) return absl::OkStatus();
    // A camera may send a second video unasked.
    return losses_.CheckAcceptable(file_->tracks(),
                                   source_->info().live ? std::vector<ExtraTrack>() : source_->extra_tracks());
  }

  MediaReader& reader() override { return *source_; }

  void Skip(Timestamp time) override { source_->Forget(time); }

  absl::Status Write(const FrameRoi& roi) override {
    std::optional<OriginalPicture> original = source_->Take(roi.time);
    if (!original) return InvalidArgument("no picture at {} s waits to be written", Seconds(roi.time));
    const cv::Size whole = original->timed.picture.geometry.DisplaySize();
    Composition shown = roi.shown;
    cv::Rect window = shown.panes.empty() ? cv::Rect2d() : shown.panes.front().source;
    if (window.empty() || (shown.is_plain_cut && (window & cv::Rect({}, whole)) != window) || roi.qp_offsets.empty()) {
      return InvalidArgument("the frame at {} s needs offsets, and a window inside the picture", Seconds(roi.time));
    }
    // Losing an odd row or column keeps the others sharp.
    for (int* side : {&window.width, &window.height}) *side -= *side > 1 ? *side % 2 : 0;
    if (shown.is_plain_cut) shown = Composition::PlainCut(window);
    if (!fitter_) {
      const cv::Size own(std::max(window.width, 2), std::max(window.height, 2));
      const cv::Size chosen = setup_.choose_size ? setup_.choose_size(whole) : own;
      fitter_.emplace(*original, options_.size.empty() ? chosen : options_.size, options_.tone_map);
      facts_.UpdateFrom(*original->frame);
    }
    FOVEA_ASSIGN_OR_RETURN(Owned<AVFrame> frame, fitter_->Fit(*std::move(original), shown));
    if (!encoder_) {
      const bool uncut = shown.is_plain_cut && window.width >= whole.width - 1 && window.height >= whole.height - 1;
      const bool fills = shown.PlaceOf(shown.panes.front(), fitter_->size()).size() == fitter_->size();
      FOVEA_RETURN_IF_ERROR(StartFile(*frame, uncut && fills));
    }
    // x264 repeats a mark for 3D in the pictures, where televisions look for it.
    if (!marked_3d_) av_frame_remove_side_data(frame.get(), AV_FRAME_DATA_STEREO3D);
    AttachRegions(BlockOffsets(roi.qp_offsets, roi.backdrop_offset, whole, shown, fitter_->size()),
                  encoder_->codec().codec_id, *frame);
    ++summary_.frames;
    return Advance(std::move(frame));
  }

  absl::StatusOr<TranscodeSummary> Finish() override {
    if (!encoder_) return InvalidArgument("it has no frames");
    FOVEA_RETURN_IF_ERROR(Advance(nullptr));
    summary_.size = fitter_->size();
    summary_.bitrate = 8.0 * static_cast<double>(bytes_) / (static_cast<double>(end_) * av_q2d(facts_.time_unit));
    encoder_.reset();  // This completes the measurements of a first pass.
    FOVEA_RETURN_IF_ERROR(file_->Finish());
    if (!only_measures()) FOVEA_RETURN_IF_ERROR(AccountForLosses());
    return summary_;
  }

  absl::Status Commit(const std::filesystem::path& name) override { return file_->Commit(name); }

 private:
  bool only_measures() const { return setup_.pass && setup_.pass->first; }

  absl::Status AccountForLosses() {
    for (const AuxTrackWriter& track : file_->tracks()) {
      if (track.is_undecodable()) losses_.AddLost(track.source(), "none of it can be decoded");
    }
    for (const AuxTrack& track : source_->late_tracks()) losses_.AddLost(track, "it appears only after the start");
    // To fail a recording now would lose what cannot be made again.
    if (!options_.drop_unfit_tracks && !setup_.recording)
      FOVEA_RETURN_IF_ERROR(losses_.CheckAcceptable(file_->tracks(), {}));
    for (const std::string& name : tags_.withheld()) losses_.Withhold(name);
    std::ranges::move(losses_.Notes(file_->tracks(), source_->extra_tracks()), std::back_inserter(summary_.notes));
    return absl::OkStatus();
  }

  // `whole`: it shows all of the source's picture, and nothing else.
  void DescribeVideo(bool whole) {
    if (facts_.timecode) facts_.timecode->AddTo(file_->video());
    summary_.notes = facts_.projection.AddTo(file_->video(), whole);
    marked_3d_ = !SideDataOf(file_->video(), AV_PKT_DATA_STEREO3D).empty();
    if (!fitter_->tone_mapped()) AddIccProfile(facts_.icc_profile, file_->video());
    if (fitter_->hdr() && (facts_.hdr10_plus || facts_.dolby_vision)) {
      summary_.notes.push_back(fmt::format(
          "its {} metadata is left out, since it describes the source's own pictures; the result is plain HDR",
          facts_.dolby_vision ? "Dolby Vision" : "HDR10+"));
    }
  }

  absl::Status StartFile(const AVFrame& first, bool whole) {
    EncoderSettings settings = SettingsFor(options_, setup_, facts_, fitter_->hdr());
    EnableRegions(fitter_->size(), settings);
    if (fitter_->hdr()) facts_.hdr.AddTo(settings, file_->video());
    if (settings.codec == AV_CODEC_ID_HEVC && std::min(first.width, first.height) < 16) {
      return InvalidArgument("HEVC needs 16 pixels a side, not {}x{}; use OutputCodec::kH264", first.width,
                             first.height);
    }
    absl::StatusOr<PictureEncoder> encoder = PictureEncoder::Open(first, settings);
    if (!encoder.ok() && setup_.pass && !setup_.pass->first) {  // The first pass took all the other settings.
      return InvalidArgument(
          "{} kbit/s is too low for it; raise TranscodeOptions::bitrate or lower TranscodeOptions::size",
          options_.bitrate / 1000);
    }
    FOVEA_ASSIGN_OR_RETURN(encoder_, std::move(encoder));

    const int64_t origin = aux_tracks_->origin();
    const int64_t lead = origin - facts_.earliest_aux_track.value_or(origin);
    const int64_t delay = lead > kLongestPriming ? (lead + 999) / 1000 * 1000 : 0;  // An MP4 holds it in milliseconds.
    DescribeVideo(whole);
    tags_.CopyTo(file_->header(), file_->video(), delay - origin);
    if (tags_.needs_own_names()) file_->UseOwnTagNames();
    return file_->Start(encoder_->codec(), aux_tracks_, delay, duration_);
  }

  absl::Status Advance(Owned<AVFrame> frame) {
    FOVEA_ASSIGN_OR_RETURN(Packets packets, encoder_->Encode(std::move(frame)));
    for (const Owned<AVPacket>& packet : packets) {
      bytes_ += packet->size;
      end_ = std::max(end_, packet->pts + packet->duration);
    }
    return file_->Write(std::move(packets));
  }

  const TranscodeOptions options_;
  const TranscodeSetup setup_;
  const std::unique_ptr<SourceVideo> source_;
  SourceFacts facts_;
  SourceTags tags_;
  const std::optional<Timestamp> duration_ = source_->info().duration;
  const std::shared_ptr<AuxTracks> aux_tracks_;
  const std::unique_ptr<Mp4File> file_;
  std::optional<FrameFitter> fitter_;
  std::optional<PictureEncoder> encoder_;  // Set from the first picture to Finish().
  bool marked_3d_ = false;
  LossReport losses_;
  int64_t bytes_ = 0;
  int64_t end_ = 1;  // In the encoder's unit of time.
  TranscodeSummary summary_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transcoder>> Transcoder::Open(const std::string& input, const ReaderOptions& reading,
                                                             const std::filesystem::path& output,
                                                             const TranscodeOptions& options,
                                                             const TranscodeSetup& setup) {
  // The file comes first, so that a pipe is still unread if its name is taken.
  FOVEA_ASSIGN_OR_RETURN(auto file, Mp4File::Create(output, setup.recording));
  FOVEA_ASSIGN_OR_RETURN(auto source,
                         SourceVideo::Open(input, reading, setup.reconnecting, options.keep_private_tags, setup.still));
  auto transcoder = std::make_unique<Mp4Transcoder>(std::move(source), std::move(file), options, setup);
  FOVEA_RETURN_IF_ERROR(transcoder->Start());
  return transcoder;
}

}  // namespace fovea
