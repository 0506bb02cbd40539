// The passes of an encoding over its input.
#pragma once

#include "fovea/encode.h"
#include "src/render/file_job.h"
#include "src/render/qp_offset_spool.h"

namespace fovea {

// A finished video that has no name yet.
struct EncodedVideo {
  std::unique_ptr<Transcoder> transcoder;
  TranscodeSummary summary;
  absl::Status ending;  // Not OK if the input ended early. The video then has the frames up to there.
};

// A stream cannot be read again, so it is analysed and encoded in one pass, and kept however it ends.
absl::StatusOr<EncodedVideo> EncodeInOnePass(FileJob& job, const std::filesystem::path& output,
                                             const EncodeOptions& options);

// A file is analysed once, and can then be encoded any number of times. Its arguments must outlive it.
class FilePasses {
 public:
  FilePasses(FileJob& job, const std::filesystem::path& output, const EncodeOptions& options)
      : job_(job), output_(output), options_(options), video_(options.video) {}

  // Finds each frame's window and quantiser offsets. A truncated file is no error yet.
  absl::Status Analyze();

  // `stage` is for the progress. A `bitrate` of 0 encodes by the CRF.
  absl::StatusOr<EncodedVideo> Encode(std::string_view stage, int64_t bitrate,
                                      const std::optional<RatePass>& pass = {});

 private:
  FileJob& job_;
  const std::filesystem::path& output_;
  const EncodeOptions& options_;
  TranscodeOptions video_;
  std::optional<QpOffsetSpool> spool_;
  absl::Status damage_;
};

// Two passes, and up to two more if they miss the `wanted` bitrate. Their statistics go in a hidden folder in `folder`.
absl::StatusOr<EncodedVideo> EncodeAtBitrate(FilePasses& passes, int64_t wanted, const std::filesystem::path& folder);

}  // namespace fovea
