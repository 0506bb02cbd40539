#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "src/media/libav/libav.h"

namespace fovea {

// A chain of libavfilter's filters that runs on the calling thread, for pictures or sound of one format.
class FilterChain {
 public:
  // `filters` is in the syntax of ffmpeg's -vf and -af. All frames must be like `first`, with times in microseconds.
  static absl::StatusOr<FilterChain> Open(const AVFrame& first, const std::string& filters);

  bool Accepts(const AVFrame& frame) const;

  // Null ends the input.
  absl::Status Push(Owned<AVFrame> frame);

  // Null if no frame is ready.
  Owned<AVFrame> Pull();

 private:
  std::string source_description_;
  Owned<AVFilterGraph> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

}  // namespace fovea
