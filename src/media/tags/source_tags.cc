#include "src/media/tags/source_tags.h"

#include <algorithm>
#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

extern "C" {
#include <libavutil/avstring.h>
}

namespace fovea {
namespace {

// These describe the source's own bytes, or are carried in another way.
constexpr const char* kTechnicalTags =
    "major_brand,minor_version,compatible_brands,encoder,software,handler_name,vendor_id,language,duration,bps,"
    "number_of_frames,number_of_bytes,variant_bitrate,timecode,rotate,stereo_mode,alpha_mode";
// These say what the work is, and when it was made.
constexpr const char* kPublicTags =
    "title,creation_time,date,genre,album,track,disc,show,episode_id,episode_sort,season_number,network,media_type,"
    "hd_video";
// The rest of what libavformat puts into MP4's usual list.
constexpr const char* kOtherUsualTags =
    "artist,album_artist,composer,comment,copyright,grouping,lyrics,description,synopsis,keywords,location,"
    "gapless_playback,compilation";

bool IsTagIn(const std::string& name, const char* list) { return av_match_name(name.c_str(), list) != 0; }

// Matroska's statistics and MP4's location are repeated with a language: "bps-eng".
std::string WithoutLanguage(const std::string& name) {
  return name.size() > 4 && name[name.size() - 4] == '-' ? name.substr(0, name.size() - 4) : name;
}

bool NamesPlaceDeviceOrOwner(const std::string& name) {
  return std::ranges::any_of(std::array{"location", "serial", "owner", "author", "artist", "copyright"},
                             [&](const char* word) { return absl::StrContains(absl::AsciiStrToLower(name), word); });
}

// Those that `tags` has already stay.
void CollectTags(const AVDictionary* from, std::map<std::string, std::string>& tags) {
  for (const AVDictionaryEntry* tag = nullptr; (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    const std::string name = absl::StrContains(tag->key, '.') ? tag->key : absl::AsciiStrToLower(tag->key);
    if (*tag->value == '\0' || IsTagIn(WithoutLanguage(name), kTechnicalTags) || name.starts_with("_stat")) continue;
    // FFmpeg 9 joins the times of an MP4 that has one in its header and one in its tags, and its muxer takes neither.
    const std::string_view value = tag->value;
    tags.emplace(name, name == "creation_time" ? value.substr(0, value.find(';')) : value);
  }
}

}  // namespace

SourceTags::SourceTags(const AVFormatContext& container, const AVStream& video, bool keep_private)
    : keep_private_(keep_private) {
  std::map<std::string, std::string> tags;
  // MP4 has no place for a track's tags, so they become the file's, but for the track's title.
  CollectTags(container.metadata, tags);
  const bool titled = tags.contains("title"), named = tags.contains("name");
  for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
    if (stream == &video || IsAuxTrack(*stream)) CollectTags(stream->metadata, tags);
  }
  if (!titled) tags.erase("title");
  if (!named) tags.erase("name");

  for (const auto& [name, value] : tags) {
    if (NamesPlaceDeviceOrOwner(name) && value.size() >= 4) private_values_.push_back(absl::AsciiStrToLower(value));
  }
  for (const auto& [name, value] : tags) AddTag(name, value);
  const std::string video_title = TitleTagOf(video);
  if (KeepsTitle(video_title, "the video's title")) video_title_ = video_title;
  for (const AVChapter* chapter : std::span(container.chapters, container.nb_chapters)) AddChapter(*chapter);
  std::ranges::stable_sort(chapters_, {}, &Chapter::start);
}

void SourceTags::AddTag(const std::string& name, const std::string& value) {
  const std::string kind = WithoutLanguage(name);
  const bool is_public = IsTagIn(kind, kPublicTags);
  if (!is_public && !keep_private_) return Withhold(IsPrivateTitle(name) ? "a tag" : kind);
  // A time may end in nine digits, and the muxer keeps nothing of it but the time.
  if (kind != "creation_time" && !KeepsTitle(value, kind)) return;
  tags_.emplace_back(name, value);
  needs_own_names_ = needs_own_names_ || !(is_public || IsTagIn(kind, kOtherUsualTags));
}

void SourceTags::AddChapter(const AVChapter& chapter) {
  const std::string title = TagOf(chapter.metadata, "title");
  const bool titled = !title.empty() && KeepsTitle(title, "chapter titles");
  chapters_.push_back({av_rescale_q(chapter.start, chapter.time_base, kMicroseconds),
                       av_rescale_q(chapter.end, chapter.time_base, kMicroseconds),
                       titled ? title : fmt::format("Chapter {}", chapters_.size() + 1)});
}

void SourceTags::Withhold(const std::string& name) {
  if (std::ranges::count(withheld_, name) == 0) withheld_.push_back(name);
}

bool SourceTags::KeepsTitle(const std::string& title, const std::string& name) {
  if (keep_private_) return true;
  const std::string lower = absl::AsciiStrToLower(title);
  const auto is_repeated = [&](const std::string& value) { return absl::StrContains(lower, value); };
  if (!IsPrivateTitle(title) && std::ranges::none_of(private_values_, is_repeated)) return true;
  Withhold(name);
  return false;
}

std::string SourceTags::TitleOf(const AuxTrack& track) {
  return KeepsTitle(track.title, fmt::format("the title of track {}", track.index)) ? track.title : "";
}

void SourceTags::CopyTo(AVFormatContext& muxer, AVStream& video, int64_t shift) const {
  for (const auto& [name, value] : tags_) av_dict_set(&muxer.metadata, name.c_str(), value.c_str(), 0);
  SetTitle(video, video_title_);
  constexpr int64_t kLatest = int64_t{INT32_MAX} * 1000;  // The muxer counts milliseconds in 32 bits.
  for (const Chapter& source : chapters_) {
    if (source.end <= -shift || source.end < source.start || source.end >= kLatest - shift) continue;
    auto* chapter = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
    int count = static_cast<int>(muxer.nb_chapters);
    if (chapter == nullptr || av_dynarray_add_nofree(&muxer.chapters, &count, chapter) < 0) throw std::bad_alloc();
    chapter->id = muxer.nb_chapters++;
    chapter->time_base = kMicroseconds;
    chapter->start = std::max(source.start, -shift) + shift;
    chapter->end = source.end + shift;
    av_dict_set(&chapter->metadata, "title", source.title.c_str(), 0);
  }
}

}  // namespace fovea
