// A copy of a video or a still that shows where people are predicted to look.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "fovea/face/face.h"
#include "fovea/frame/map.h"
#include "src/media/write/writer.h"

namespace fovea {

// Points are pixels of the displayed picture.
struct OverlayMarks {
  struct Labelled {
    cv::Point2f at;
    std::string label;
  };

  struct Stroke {
    std::vector<cv::Point2f> points;
    cv::Vec3f bgr;
  };

  Map density;  // Over the whole displayed picture. May be empty.
  std::optional<cv::Point2f> gaze;
  std::vector<cv::Point2f> fixations;  // In rank order.
  std::vector<Stroke> strokes;         // Of balls, talkers and the decision.
  std::vector<Labelled> captions;
  std::vector<Labelled> points;  // Remembered ones.
  std::vector<Face> faces;
};

// Writes a PNG for a still, else an MP4 with the source's sound. It is upright, in square pixels and SDR, at the first
// picture's display size; pictures of another shape are fitted into that. Not thread-safe, but the source may be read
// on another thread.
class OverlayWriter {
 public:
  // Call it before the source's first Next(). It keeps no reference to `source`.
  // `recording` is as in WriterOptions.
  static absl::StatusOr<std::unique_ptr<OverlayWriter>> Open(const std::filesystem::path& file, MediaReader& source,
                                                             int threads, bool recording = false);
  static std::unique_ptr<OverlayWriter> Into(std::unique_ptr<VideoWriter> video);
  virtual ~OverlayWriter() = default;  // Discards the file, unless Finish() has succeeded.

  // Takes the source's pictures in order. Any may be left out.
  virtual absl::Status Write(const TimedPicture& frame, const OverlayMarks& marks) = 0;

  // Gives the file its name, or else `name` in the same folder, also after a truncated source.
  // FailedPrecondition if no picture was written.
  virtual absl::Status Finish(const std::filesystem::path& name = {}) = 0;

  // After Finish(): a line for the user on each thing that the overlay lacks.
  virtual std::vector<std::string> notes() const { return {}; }
};

}  // namespace fovea
