// What a container says beside its packets, copied so that it can be used while another thread reads on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/media/write/picture_encoder.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/spherical.h>
#include <libavutil/stereo3d.h>
}

namespace fovea {

// The label of a video's first frame, by which an editor lines it up with other cameras and with sound.
struct Timecode {
  // From a track of its own, or from a tag. Nothing if there is none, or it is no time code.
  static std::optional<Timecode> Of(const AVFormatContext& container, const AVStream& video);
  // From inside the picture, as broadcasts and some camcorders have it. `rate` is the video's.
  static std::optional<Timecode> Of(const AVFrame& first, AVRational rate);

  // The muxer makes a track of it.
  void AddTo(AVStream& video) const;

  std::string start;  // As "01:02:03:04", or with ";" before the frames if it drops some.
  AVRational rate;    // At which it counts, whatever the times of the frames are.
};

// The display that HDR was graded on, and how bright it gets.
struct HdrMetadata {
  std::optional<AVMasteringDisplayMetadata> display;
  std::optional<AVContentLightMetadata> light;

  void UpdateFrom(const AVFrame& frame);

  // Some players read the codec's headers, and others the container's.
  void AddTo(EncoderSettings& settings, AVStream& stream) const;
};

// How the picture is to be shown, if not flat and to both eyes.
struct Projection {
  std::optional<AVSphericalMapping> sphere;
  std::optional<AVStereo3D> stereo;

  void UpdateFrom(const AVFrame& frame);

  // It holds only for the `whole` picture, without bars. Returns a line for the user on each part that is left out.
  std::vector<std::string> AddTo(AVStream& stream, bool whole) const;
};

struct SourceFacts {
  SourceFacts(const AVFormatContext& container, const AVStream& video);

  // Some are in the pictures rather than in the container.
  void UpdateFrom(const AVFrame& first);

  AVRational time_unit;   // One that holds the video's times exactly, if they are no finer than microseconds.
  AVRational frame_rate;  // Zero if unknown.
  std::optional<int64_t> earliest_aux_track;  // In microseconds, on the container's clock.
  std::optional<Timecode> timecode;
  Projection projection;
  std::string icc_profile;
  HdrMetadata hdr;
  bool hdr10_plus = false;
  bool dolby_vision = false;
  bool dolby_vision_only = false;  // The pictures have no meaning as HDR10, HLG or SDR.
};

// As the container gives it. Empty if there is none.
std::string IccProfileOf(const AVStream& video);
void AddIccProfile(const std::string& icc_profile, AVStream& stream);

}  // namespace fovea
