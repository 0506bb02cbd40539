#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/media/tracks/aux_tracks.h"

namespace fovea {

// For a title of a file, a track or a chapter: coordinates, a serial number, an owner, an e-mail address, a URL or a
// home folder.
bool IsPrivateTitle(std::string_view title);

// For a sample of MP4's timed text, in which drones and dash cameras log their way: coordinates, a serial number, or
// bytes that are neither text nor its styles.
bool IsPrivateCue(std::string_view sample);

// A source's tags, titles and chapters, as far as a result may carry them. Only the tags that are known to be harmless
// pass, unless private ones are asked for.
class SourceTags {
 public:
  SourceTags(const AVFormatContext& container, const AVStream& video, bool keep_private);

  // Empty if it has none that may be shown.
  std::string TitleOf(const AuxTrack& track);

  // `shift` takes the container's clock to the file's, in microseconds.
  void CopyTo(AVFormatContext& muxer, AVStream& video, int64_t shift) const;

  // Whether MP4's usual list has no place for some of the tags, so that the file must name its own.
  bool needs_own_names() const { return needs_own_names_; }

  // The names of what was left out as private, never the values.
  const std::vector<std::string>& withheld() const { return withheld_; }

 private:
  struct Chapter {
    int64_t start;  // In microseconds, on the container's clock.
    int64_t end;
    std::string title;
  };

  void AddTag(const std::string& name, const std::string& value);
  void AddChapter(const AVChapter& chapter);
  void Withhold(const std::string& name);
  // Withholds it as `name` if it is private.
  bool KeepsTitle(const std::string& title, const std::string& name);

  bool keep_private_;
  bool needs_own_names_ = false;
  std::vector<std::string> private_values_;  // Which a title may repeat.
  std::vector<std::pair<std::string, std::string>> tags_;
  std::string video_title_;
  std::vector<Chapter> chapters_;
  std::vector<std::string> withheld_;
};

}  // namespace fovea
