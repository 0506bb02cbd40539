// Writing a video again in one lossy step, with all that it holds beside its pictures.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fovea/media/transcode_options.h"
#include "src/media/compose/composition.h"
#include "src/media/net/reconnect.h"

namespace fovea {

// x265 gains no more where people look from steeper offsets than this, and loses much elsewhere.
inline constexpr double kHevcShareOfOffsets = 0.7;

// One of several passes over the same frames. The first only measures them, and writes no video.
struct RatePass {
  std::filesystem::path folder;  // For the measurements.
  bool first = false;
};

// The internal settings of one run, as opposed to the user's TranscodeOptions.
struct TranscodeSetup {
  std::optional<RatePass> pass;
  std::optional<double> frame_rate;  // The mean, if it is known better than the container says.
  int threads = 1;
  ReconnectOptions reconnecting = {.retry_seconds = 0};  // For a live input.
  bool recording = false;                                // As in WriterOptions.
  // Gives the video's size from its first picture's, unless the options have one. Otherwise it is the first pane's.
  std::function<cv::Size(cv::Size)> choose_size;
  // Gets the picture if the input turns out to be a still, since a pipe cannot be opened again.
  std::optional<Picture>* still = nullptr;
};

// The regions of interest of one picture: what is cut out, and where its bits go.
struct FrameRoi {
  Timestamp time{};  // As the reader gave it.
  Composition shown;
  // Added to the encoder's quantiser, on any grid over the whole displayed picture. Lowering it by six halves the
  // quantiser step. HEVC takes kHevcShareOfOffsets of them.
  cv::Mat1f qp_offsets;
  float backdrop_offset = 0;  // The same for a blurred backdrop.
};

// Makes an MP4: upright, progressive, with square pixels and the source's times. The file appears only when it is
// finished. One thread may read while another writes.
class Transcoder {
 public:
  // InvalidArgument for a still, and FailedPrecondition for a track that cannot be kept.
  static absl::StatusOr<std::unique_ptr<Transcoder>> Open(const std::string& input, const ReaderOptions& reading,
                                                          const std::filesystem::path& output,
                                                          const TranscodeOptions& options,
                                                          const TranscodeSetup& setup = {});
  virtual ~Transcoder() = default;

  // Each picture that it gives waits in memory for Write().
  virtual MediaReader& reader() = 0;

  // It forgets the earlier pictures that still wait.
  virtual absl::Status Write(const FrameRoi& roi) = 0;
  // Forgets this picture alone. The thread that reads may call it too.
  virtual void Skip(Timestamp time) = 0;

  // Ends the video, once nobody reads. The file is then whole, but has no name yet.
  virtual absl::StatusOr<TranscodeSummary> Finish() = 0;
  // Gives the file its name, or else `name` in the same folder.
  virtual absl::Status Commit(const std::filesystem::path& name = {}) = 0;
};

}  // namespace fovea
