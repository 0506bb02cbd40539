// The passes of an encoding over its input.
#pragma once

#include "fovea/encode.h"
#include "src/render/file_job.h"
#include "src/render/qp_offset_spool.h"
#include "src/render/qp_offsets.h"

namespace fovea {

// A finished video that has no name yet.
struct EncodedVideo {
  std::unique_ptr<Transcoder> transcoder;
  TranscodeSummary summary;
  absl::Status ending;  // Not OK if the input ended early. The video then has the frames up to there.
};

// A stream cannot be read again, so it is analysed and encoded in one pass, and kept however it ends.
struct OnePass {
  TranscodeOptions video;
  double strength = 1;
  SaliencyRequest request;
  // Gets every frame, and may change its density. What it gives for a skipped one is ignored.
  std::function<Composition(FrameSaliency&)> show;
  TranscodeSetup setup;  // Its threads, reconnecting and recording are the pass's own.
};
absl::StatusOr<EncodedVideo> EncodeInOnePass(FileJob& job, const std::filesystem::path& output, OnePass pass);

// Takes what each frame of a file shows, and then encodes it. The job must outlive it.
class FilePasses {
 public:
  FilePasses(FileJob& job, std::filesystem::path output, TranscodeOptions video, double strength)
      : job_(job), output_(std::move(output)), video_(std::move(video)), offsets_(strength, /*look_ahead=*/true) {}

  // Comes first. It reports a track that cannot be kept before any work.
  absl::Status Start();

  // Takes the frames in order.
  absl::Status Add(FrameSaliency frame, Composition shown);

  // After at least one frame, in as many passes as the options need. `damage` tells why the frames ended early.
  absl::StatusOr<EncodedVideo> Encode(const absl::Status& damage);

  // `stage` is for the progress. A `bitrate` of 0 encodes by the CRF.
  absl::StatusOr<EncodedVideo> EncodePass(std::string_view stage, int64_t bitrate,
                                          const std::optional<RatePass>& pass = {});

 private:
  absl::Status SpoolReady();

  FileJob& job_;
  const std::filesystem::path output_;
  TranscodeOptions video_;
  QpOffsetFilter offsets_;
  std::optional<QpOffsetSpool> spool_;
  absl::Status damage_;
};

// Two passes, and up to two more if they miss the `wanted` bitrate. Their statistics go in a hidden folder in `folder`.
absl::StatusOr<EncodedVideo> EncodeAtBitrate(FilePasses& passes, int64_t wanted, const std::filesystem::path& folder);

// Gives a file of an input that ended early, for this cause or by being stopped, its UnfinishedPath(). The result is
// always an error, which tells where it is. `grew_there`: it has that name already.
absl::Status KeepPartial(const absl::Status& ending, const EncodeOptions::Commit& commit,
                         const std::filesystem::path& output, bool grew_there);

}  // namespace fovea
