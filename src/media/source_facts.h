// What a container says beside its packets, copied so that it can be used while another thread reads on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/media/picture_encoder.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

namespace fovea {

// The display that HDR was graded on, and how bright it gets.
struct HdrMetadata {
  std::optional<AVMasteringDisplayMetadata> display;
  std::optional<AVContentLightMetadata> light;

  void UpdateFrom(const AVFrame& frame);

  // Some players read the codec's headers, and others the container's.
  void AddTo(EncoderSettings& settings, AVStream& stream) const;
};

// Times are in microseconds, on the container's clock.
class SourceFacts {
 public:
  SourceFacts(const AVFormatContext& container, const AVStream& video);

  // `shift` takes the container's clock to the file's.
  void CopyTagsAndChapters(int64_t shift, AVFormatContext& muxer) const;

  AVRational time_unit;   // One that holds the video's times exactly, if they are no finer than microseconds.
  AVRational frame_rate;  // Zero if unknown.
  std::optional<int64_t> earliest_side_track;
  HdrMetadata hdr;
  bool dolby_vision_only = false;  // The pictures have no meaning as HDR10, HLG or SDR.

 private:
  struct Chapter {
    int64_t start;
    int64_t end;
    std::string title;
  };

  std::vector<std::pair<std::string, std::string>> tags_;
  std::vector<Chapter> chapters_;
};

}  // namespace fovea
