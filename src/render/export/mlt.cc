// MLT's services that crop to a moving rectangle need a display or further plug-ins. So all framing is done by the
// filter `affine`, which Shotcut shows as "Size, Position & Rotate" and Kdenlive as "Position and Zoom".
#include <array>
#include <cmath>

#include "fovea/base/status.h"
#include "src/base/utf8.h"
#include "src/media/read/demuxer.h"
#include "src/render/export/timeline.h"

namespace fovea {
namespace {

constexpr std::string_view kXmlReplacement = "&#xFFFD;";

// What XML cannot hold becomes kXmlReplacement.
std::string XmlText(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t point = TakeUtf8Character(text).value_or(0);
    if (point == '&' || point == '<' || point == '>' || point == '\t' || point == '\n' || point == '\r') {
      escaped += fmt::format("&#{};", static_cast<int>(point));
    } else {
      const bool is_legal = point >= ' ' && point != 0xFFFE && point != 0xFFFF;
      escaped += is_legal ? before.substr(0, before.size() - text.size()) : kXmlReplacement;
    }
  }
  return escaped;
}

using MltProperties = std::vector<std::pair<std::string_view, std::string>>;

// Inside the root at depth 1.
std::string MltElement(int depth, std::string_view tag, std::string_view attributes, const MltProperties& properties,
                       std::string_view children = "") {
  const std::string indent(2 * static_cast<size_t>(depth), ' ');
  std::string text = fmt::format("{}<{}{}{}>\n", indent, tag, attributes.empty() ? "" : " ", attributes);
  for (const auto& [name, value] : properties) {
    text += fmt::format("{}  <property name=\"{}\">{}</property>\n", indent, name, XmlText(value));
  }
  return fmt::format("{}{}{}</{}>\n", text, children, indent, tag);
}

struct TimedRect {
  int64_t tick = 0;
  cv::Rect2d rect;
};

// MLT's smooth keyframes follow another curve than the plan's. These straight ones keep within half a pixel of it.
std::vector<TimedRect> StraightKeyframes(const std::vector<TimedRect>& path) {
  constexpr double kSlack = 0.5;
  std::vector<TimedRect> keys = {path.front()};
  std::array<double, 4> least, most;  // The slopes from the last key that pass near all points since, for each edge.
  const auto passes = [&](const TimedRect& point) {
    const cv::Rect2d &from = keys.back().rect, &to = point.rect;
    const std::array moves = {to.x - from.x, to.y - from.y, to.br().x - from.br().x, to.br().y - from.br().y};
    const auto ticks = static_cast<double>(point.tick - keys.back().tick);
    for (size_t edge = 0; edge < moves.size(); ++edge) {
      if (moves[edge] / ticks < least[edge] || moves[edge] / ticks > most[edge]) return false;
      least[edge] = std::max(least[edge], (moves[edge] - kSlack) / ticks);
      most[edge] = std::min(most[edge], (moves[edge] + kSlack) / ticks);
    }
    return true;
  };
  for (size_t next = 1; next < path.size(); keys.push_back(path[next - 1])) {
    least.fill(-HUGE_VAL);
    most.fill(HUGE_VAL);
    while (next < path.size() && passes(path[next])) ++next;
  }
  if (keys.size() == 2 && keys.front().rect == keys.back().rect) keys.pop_back();
  return keys;
}

// Whether the panes that stay for the whole segment leave any of the output bare.
bool ShowsBackdrop(const Segment& segment, cv::Size output) {
  std::vector<cv::Rect> places;
  for (const PlannedPane& pane : segment.panes) {
    if (!pane.frames) places.push_back(OutputPixels(pane.output, output));
  }
  // A bare part has a top left corner, which lies on the output's edges or on the far edges of panes.
  places.emplace_back();
  for (const cv::Rect& left : places) {
    for (const cv::Rect& above : places) {
      const cv::Point corner(left.br().x, above.br().y);
      const auto covers = [&](const cv::Rect& place) { return place.contains(corner); };
      if (covers({{}, output}) && std::ranges::none_of(places, covers)) return true;
    }
  }
  return false;
}

// What MLT has to be told of a file, or will find in it.
struct MltMedia {
  double average_rate = 0;
  double lead_seconds = 0;  // The time of the first frame, as MLT counts.
  int video_track = 0, sound_track = 1;
};

MltMedia LookInto(const ExportSource& source) {
  MltMedia media{1.0 * source.rate_numerator / source.rate_denominator};
  if (std::error_code missing; !is_regular_file(source.file, missing)) return media;
  const auto demuxer = Demuxer::Open(source.file, {});
  if (!demuxer.ok()) return media;
  const AVStream& video = (*demuxer)->video();
  if (video.avg_frame_rate.num > 0 && video.avg_frame_rate.den > 0) media.average_rate = av_q2d(video.avg_frame_rate);
  media.video_track = video.index;
  if (const AVStream* sound = (*demuxer)->sound()) media.sound_track = sound->index;
  // MLT counts from the first frame, or from zero if that is decoded before zero.
  const Owned<AVPacket> first = (*demuxer)->Next();
  if (first && first->dts != AV_NOPTS_VALUE && first->dts < 0 && first->pts > 0) {
    media.lead_seconds = Seconds(Timestamp(first->pts));
  }
  return media;
}

// The first tick at which MLT shows each frame or a later one, and then the end. It rounds the times of ticks and
// frames to the file's average rate, and shows the first frame that is not earlier than the tick.
std::vector<int64_t> MltStarts(const EditPlan& plan, const ExportSource& source, const MltMedia& media) {
  const double rate = 1.0 * source.rate_numerator / source.rate_denominator;
  const int64_t end = TicksOf(plan, source).back() + std::llround(media.lead_seconds * rate);
  std::vector<int64_t> starts = {0};
  for (const Timestamp time : source.times) {
    const double seconds = media.lead_seconds + Seconds(time) - Seconds(source.times.front());
    const double passed = std::round(seconds * media.average_rate);
    const auto next = static_cast<int64_t>(std::ceil((passed + 0.5) / media.average_rate * rate - 1e-9));
    starts.push_back(std::clamp(next, starts.back(), end));
  }
  starts.back() = end;
  return starts;
}

class MltWriter {
 public:
  MltWriter(const EditPlan& plan, const ExportSource& source, const ByteSink& sink)
      : plan_(plan),
        source_(source),
        sink_(sink),
        whole_({}, source.output),
        media_(LookInto(source)),
        starts_(MltStarts(plan, source, media_)) {}

  absl::Status Write(const PaneTracks& tracks) {
    FOVEA_RETURN_IF_ERROR(sink_(Head()));
    FOVEA_RETURN_IF_ERROR(AddProducer(
        all(), "black",
        {{"mlt_service", "color"}, {"resource", "black"}, {"mlt_image_format", "rgba"}, {"set.test_audio", "0"}}, ""));
    if (plan_.backdrop == Backdrop::kBlur) {
      for (const Segment& segment : plan_.segments) {
        if (ShowsBackdrop(segment, source_.output)) FOVEA_RETURN_IF_ERROR(AddBackdrop(segment));
      }
      EndTrack("Backdrop");
    }
    for (size_t track = 0; track < tracks.size(); ++track) {
      for (const PaneClip& clip : tracks[track]) FOVEA_RETURN_IF_ERROR(AddPane(clip));
      EndTrack(fmt::format("Pane {}", track + 1));
    }
    if (source_.has_sound) {
      FOVEA_RETURN_IF_ERROR(AddClip(all(), "sound", "", /*is_sound=*/true));
      EndTrack("Sound", /*is_sound=*/true);
    }
    // Kdenlive wants its bin as the first playlist, and every clip in it.
    const std::string bin = MltElement(1, "playlist", R"(id="main_bin")",
                                       {{"xml_retain", "1"}, {"kdenlive:docproperties.version", "1.04"}}, bin_);
    const std::string background = MltElement(1, "playlist", R"(id="background")", {}, Entry(kBlack, all()));
    return sink_(bin + background + playlists_ +
                 MltElement(1, "tractor", R"(id="timeline" )" + Span(all()), {{"shotcut", "1"}},
                            "    <track producer=\"background\"/>\n" + tracks_ + transitions_) +
                 "</mlt>\n");
  }

 private:
  static constexpr int kBlack = 2;  // The first clip, numbered as Kdenlive would.

  FrameRange all() const { return {0, plan_.source.frames - 1}; }
  int64_t TicksIn(FrameRange frames) const { return starts_[frames.last + 1] - starts_[frames.first]; }

  std::string Span(FrameRange frames) const {
    return fmt::format(R"(in="{}" out="{}")", starts_[frames.first], starts_[frames.last + 1] - 1);
  }

  std::string Entry(int clip, FrameRange frames) const {
    return fmt::format("    <entry producer=\"clip{}\" {}/>\n", clip, Span(frames));
  }

  std::string Head() const {
    return fmt::format(R"(<?xml version="1.0" encoding="utf-8"?>
<mlt LC_NUMERIC="C" version="7.0.0">
  <profile description="{0}x{1}" width="{0}" height="{1}" progressive="1" colorspace="709"
    sample_aspect_num="1" sample_aspect_den="1" display_aspect_num="{0}" display_aspect_den="{1}"
    frame_rate_num="{2}" frame_rate_den="{3}"/>
)",
                       whole_.width, whole_.height, source_.rate_numerator, source_.rate_denominator);
  }

  std::string Filter(FrameRange frames, const char* service, const char* in_kdenlive, MltProperties properties) const {
    properties.insert(properties.begin(),
                      {{"mlt_service", service}, {"kdenlive_id", in_kdenlive}, {"kdenlive:force_in_out", "1"}});
    return MltElement(2, "filter", Span(frames), properties);
  }

  // Takes the place of the whole picture on each of the frames, and gives a filter that puts it there.
  std::string Placing(FrameRange frames, const std::vector<cv::Rect2d>& places) const {
    std::vector<TimedRect> path;
    for (int frame = frames.first; frame <= frames.last; ++frame) {
      const int64_t start = starts_[frame] - starts_[frames.first], ticks = TicksIn({frame, frame});
      if (ticks > 0) path.push_back({start, places[frame - frames.first]});
      if (ticks > 1) path.push_back({start + ticks - 1, path.back().rect});
    }
    const std::vector<TimedRect> keys = StraightKeyframes(path);
    std::string animation;
    for (const auto& [tick, rect] : keys) {
      if (keys.size() > 1) animation += fmt::format("{}{}=", animation.empty() ? "" : ";", tick);
      animation += fmt::format("{:.2f} {:.2f} {:.2f} {:.2f} 1", rect.x + 0.0, rect.y + 0.0, rect.width, rect.height);
    }
    return Filter(frames, "affine", "pan_zoom",
                  {{"shotcut:filter", "affineSizePosition"},
                   {"background", "color:#00000000"},
                   {"use_normalised", "1"},
                   {"use_normalized", "1"},  // MLT is moving to American spellings.
                   {"transition.fill", "1"},
                   {"transition.distort", "1"},
                   {"transition.halign", "center"},
                   {"transition.valign", "middle"},
                   {"transition.rect", animation}});
  }

  absl::Status AddPane(const PaneClip& clip) {
    const cv::Rect place = OutputPixels(clip.pane->output, source_.output);
    if (TicksIn(clip.frames) == 0 || place.empty()) return absl::OkStatus();
    const std::vector<cv::Rect2d> sources = clip.Sources();
    const bool spills = std::ranges::any_of(sources, [&](const cv::Rect2d& part) {
      return SpillsOver(WholePictureAt(clip.segment->picture, part, place), place, source_.output);
    });
    // To cut the rest off, one filter fills the output with the pane, and a second shrinks that into its place.
    std::vector<cv::Rect2d> places;
    for (const cv::Rect2d& part : sources) {
      places.push_back(WholePictureAt(clip.segment->picture, part, spills ? whole_ : place));
    }
    std::string filters = Placing(clip.frames, places);
    if (spills) filters += Placing(clip.frames, std::vector<cv::Rect2d>(places.size(), place));
    return AddClip(
        clip.frames,
        fmt::format("{}: {} (confidence {:.2f})", clip.Name(), clip.segment->reason, clip.segment->confidence),
        filters);
  }

  absl::Status AddBackdrop(const Segment& segment) {
    // They match the renderer's blur and dimming. MLT's radius is in thousandths of the output's width.
    constexpr double kBlurOfLongerSide = 0.049, kBrightness = 0.55;
    if (TicksIn(segment.frames) == 0) return absl::OkStatus();
    std::vector<cv::Rect2d> places;
    for (int frame = segment.frames.first; frame <= segment.frames.last; ++frame) {
      const cv::Rect2d part = segment.PanesAt(frame).front().source;
      const cv::Point2d extent =
          cv::Point2d(whole_.br()) * std::min(part.width / whole_.width, part.height / whole_.height);
      places.push_back(
          WholePictureAt(segment.picture, {(part.tl() + part.br() - extent) / 2, cv::Size2d(extent)}, whole_));
    }
    const std::string radius =
        fmt::format("{:.0f}", 1000 * kBlurOfLongerSide * std::max(whole_.width, whole_.height) / whole_.width);
    return AddClip(segment.frames, "backdrop",
                   Placing(segment.frames, places) +
                       Filter(segment.frames, "box_blur", "box_blur", {{"hradius", radius}, {"vradius", radius}}) +
                       Filter(segment.frames, "brightness", "brightness", {{"level", fmt::to_string(kBrightness)}}));
  }

  absl::Status AddProducer(FrameRange used, const std::string& name, MltProperties properties,
                           std::string_view filters) {
    bin_ += Entry(++last_clip_, used);
    properties.insert(properties.end(), {{"length", fmt::to_string(starts_.back())},
                                         {"shotcut:caption", name},
                                         {"kdenlive:clipname", name},
                                         {"kdenlive:id", fmt::to_string(last_clip_)}});
    return sink_(
        MltElement(1, "producer", fmt::format(R"(id="clip{}" {})", last_clip_, Span(all())), properties, filters));
  }

  // Each clip has a producer of its own, since that is where Shotcut looks for its filters.
  absl::Status AddClip(FrameRange frames, const std::string& name, std::string_view filters, bool is_sound = false) {
    FOVEA_RETURN_IF_ERROR(
        AddProducer(frames, name,
                    {{"mlt_service", "avformat-novalidate"},  // Opens the file only when the clip is played.
                     {"resource", source_.file.native()},
                     {"video_index", fmt::to_string(is_sound ? -1 : media_.video_track)},
                     {"audio_index", fmt::to_string(is_sound ? media_.sound_track : -1)}},
                    filters));
    if (const int64_t gap = starts_[frames.first] - now_; gap > 0) {
      entries_ += fmt::format("    <blank length=\"{}\"/>\n", gap);
    }
    entries_ += Entry(last_clip_, frames);
    now_ = starts_[frames.last + 1];
    return absl::OkStatus();
  }

  void EndTrack(const std::string& name, bool is_sound = false) {
    if (entries_.empty()) return;
    const std::string number = fmt::to_string(++track_count_);
    MltProperties properties = {
        {is_sound ? "shotcut:audio" : "shotcut:video", "1"}, {"shotcut:name", name}, {"kdenlive:track_name", name}};
    if (is_sound) properties.emplace_back("kdenlive:audio_track", "1");
    playlists_ +=
        MltElement(1, "playlist", fmt::format(R"(id="track{}")", number), properties, std::exchange(entries_, {}));
    tracks_ += fmt::format("    <track producer=\"track{}\" hide=\"{}\"/>\n", number, is_sound ? "video" : "audio");
    transitions_ += MltElement(2, "transition", "",
                               {{"mlt_service", is_sound ? "mix" : "composite"},
                                {"a_track", "0"},
                                {"b_track", number},
                                {"always_active", "1"},
                                {"internal_added", "237"},  // Kdenlive then uses its own in its place.
                                {is_sound ? "sum" : "distort", "1"}});
    now_ = 0;
  }

  const EditPlan& plan_;
  const ExportSource& source_;
  const ByteSink& sink_;
  const cv::Rect whole_;
  const MltMedia media_;
  const std::vector<int64_t> starts_;
  int last_clip_ = kBlack - 1, track_count_ = 0;
  int64_t now_ = 0;  // The end of the open track.
  std::string entries_, bin_, playlists_, tracks_, transitions_;
};

}  // namespace

absl::Status WriteMlt(const EditPlan& plan, const ExportSource& source, const ByteSink& sink) {
  FOVEA_RETURN_IF_ERROR(CheckExportSource(plan, source));
  if (XmlText(source.file.native()).find(kXmlReplacement) != std::string::npos) {
    return InvalidArgument("an MLT project cannot name a file whose path is not UTF-8 text; rename it");
  }
  FOVEA_ASSIGN_OR_RETURN(const PaneTracks tracks, TracksOf(plan));
  return MltWriter(plan, source, sink).Write(tracks);
}

}  // namespace fovea
