#include "src/media/tracks/sound_listing.h"

#include "fovea/base/status.h"
#include "src/media/read/demuxer.h"
#include "src/media/tracks/track_converter.h"

namespace fovea {
namespace {

SoundFit FitOfSound(const AVCodecParameters& sound, const AVFormatContext& container) {
  if (CopiesIntoMp4(sound, TrackGoal::kPreserve)) return SoundFit::kCopy;
  if (avcodec_find_decoder(sound.codec_id) == nullptr) return SoundFit::kUndecodable;
  const std::string brand = TagOf(container.metadata, "major_brand");
  const bool in_mp4 = std::string_view(container.iformat->name).starts_with("mov") && !brand.starts_with("qt");
  return in_mp4 && av_get_exact_bits_per_sample(sound.codec_id) > 16 ? SoundFit::kMisread : SoundFit::kConvert;
}

}  // namespace

absl::StatusOr<std::vector<ListedSound>> ListSound(const std::string& file) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<Demuxer> demuxer, Demuxer::Open(file, {}));
  std::vector<ListedSound> listed;
  const std::shared_ptr<AuxTracks> aux_tracks = demuxer->KeepAllTracks();
  if (!aux_tracks) return listed;
  for (const AuxTrack& track : aux_tracks->tracks()) {
    if (track.is_sound()) listed.push_back({track.index, track.Name(), FitOfSound(*track.format, demuxer->format())});
  }
  return listed;
}

}  // namespace fovea
