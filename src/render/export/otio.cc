// OpenTimelineIO has no effect that crops or pans, so the framing is in each clip's metadata, as the plan has it.
#include "fovea/base/status.h"
#include "src/payload/edit_plan.h"
#include "src/render/export/message_json.h"
#include "src/render/export/timeline.h"

namespace fovea {
namespace {

std::string FileUrl(const std::filesystem::path& file) {
  constexpr std::string_view kPlain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string url = "file://";
  for (const char byte : file.native()) {
    url += kPlain.find(byte) != kPlain.npos ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  }
  return url;
}

class OtioWriter {
 public:
  OtioWriter(const EditPlan& plan, const ExportSource& source)
      : plan_(plan), source_(source), message_(ToProto(plan)), ticks_(TicksOf(plan, source)) {}

  Json Timeline(const PaneTracks& panes) const {
    Json tracks = Json::array();
    for (const std::vector<PaneClip>& clips : panes) tracks.push_back(PaneTrack(clips, tracks.size() + 1));
    if (source_.has_sound) {
      tracks.push_back(Track("Sound", "Audio", Json::array({Clip("sound", Range(0, ticks_.back()), {}, {})})));
    }
    Json stack = Object("Stack.1", "tracks");
    stack["markers"] = Markers();
    stack["children"] = std::move(tracks);

    Json about = MessageToJson(message_);
    about.erase("segments");
    about["output"] = {{"width", source_.output.width}, {"height", source_.output.height}};
    Json timeline = Object("Timeline.1", source_.file.stem().native(), std::move(about));
    timeline["global_start_time"] = Time(0);
    timeline["tracks"] = std::move(stack);
    return timeline;
  }

 private:
  static Json Object(const char* schema, const std::string& name, Json metadata = {}) {
    return {{"OTIO_SCHEMA", schema},
            {"name", name},
            {"metadata", metadata.is_null() ? Json::object() : Json{{"fovea", std::move(metadata)}}}};
  }

  static Json Track(const std::string& name, const char* kind, Json children) {
    Json track = Object("Track.1", name);
    track["kind"] = kind;
    track["children"] = std::move(children);
    return track;
  }

  Json Time(int64_t tick) const {
    return {{"OTIO_SCHEMA", "RationalTime.1"},
            {"rate", 1.0 * source_.rate_numerator / source_.rate_denominator},
            {"value", static_cast<double>(tick)}};
  }

  Json Range(int64_t start, int64_t end) const {
    return {{"OTIO_SCHEMA", "TimeRange.1"}, {"start_time", Time(start)}, {"duration", Time(end - start)}};
  }

  Json Gap(int64_t ticks) const {
    Json gap = Object("Gap.1", "");
    gap["source_range"] = Range(0, ticks);
    return gap;
  }

  Json Clip(const std::string& name, Json range, Json metadata, Json bounds) const {
    Json media = Object("ExternalReference.1", source_.file.filename().native());
    media["target_url"] = FileUrl(source_.file);
    media["available_range"] = Range(0, ticks_.back());
    media["available_image_bounds"] = std::move(bounds);
    Json clip = Object("Clip.2", name, std::move(metadata));
    clip["source_range"] = std::move(range);
    clip["effects"] = Json::array();
    clip["media_references"] = {{"DEFAULT_MEDIA", std::move(media)}};
    clip["active_media_reference_key"] = "DEFAULT_MEDIA";
    return clip;
  }

  // Where the whole picture lies, if that says all: the pane rests, and only the output's edges cut it. The output is
  // centred and 1 high, and y points up.
  Json Bounds(const PaneClip& clip) const {
    const std::vector<cv::Rect2d> sources = clip.Sources();
    const cv::Rect place = OutputPixels(clip.pane->output, source_.output);
    const cv::Rect2d whole = WholePictureAt(clip.segment->picture, sources.front(), place);
    const bool rests = std::ranges::count(sources, sources.front()) == std::ssize(sources);
    if (!rests || SpillsOver(whole, place, source_.output)) return {};
    const auto point = [height = source_.output.height, width = source_.output.width](double x, double y) {
      return Json{{"OTIO_SCHEMA", "V2d.1"}, {"x", (x - width / 2.0) / height}, {"y", 0.5 - y / height}};
    };
    return {{"OTIO_SCHEMA", "Box2d.1"}, {"min", point(whole.x, whole.br().y)}, {"max", point(whole.br().x, whole.y)}};
  }

  Json Framing(const PaneClip& clip) const {
    const Segment& segment = *clip.segment;
    const auto index = static_cast<int>(&segment - plan_.segments.data());
    Json framing = MessageToJson(message_.segments(index).panes(static_cast<int>(clip.pane - segment.panes.data())));
    framing["frames"] = {{"first", clip.frames.first}, {"last", clip.frames.last}};
    framing["picture"] = {{"width", segment.picture.width}, {"height", segment.picture.height}};
    framing["layout"] = v1::Layout_Name(message_.segments(index).layout());
    framing["segment"] = index;
    return framing;
  }

  Json PaneTrack(const std::vector<PaneClip>& clips, size_t number) const {
    Json children = Json::array();
    int64_t now = 0;
    for (const PaneClip& clip : clips) {
      const int64_t start = ticks_[clip.frames.first], end = ticks_[clip.frames.last + 1];
      if (start == end) continue;
      if (start > now) children.push_back(Gap(start - now));
      children.push_back(Clip(clip.Name(), Range(start, end), Framing(clip), Bounds(clip)));
      now = end;
    }
    return Track(fmt::format("Pane {}", number), "Video", std::move(children));
  }

  Json Markers() const {
    constexpr double kDoubtful = 0.5;
    Json markers = Json::array();
    for (const v1::Segment& segment : message_.segments()) {
      Json marker =
          Object("Marker.2", segment.reason(),
                 {{"segment", markers.size()}, {"shot", segment.shot()}, {"confidence", segment.confidence()}});
      marker["color"] = segment.confidence() < kDoubtful ? "RED" : "GREEN";
      marker["marked_range"] = Range(ticks_[segment.frames().first()], ticks_[segment.frames().last() + 1]);
      marker["comment"] = fmt::format("confidence {:.2f}", segment.confidence());
      markers.push_back(std::move(marker));
    }
    return markers;
  }

  const EditPlan& plan_;
  const ExportSource& source_;
  const v1::EditPlan message_;
  const std::vector<int64_t> ticks_;
};

}  // namespace

absl::Status WriteOtio(const EditPlan& plan, const ExportSource& source, const ByteSink& sink) {
  FOVEA_RETURN_IF_ERROR(CheckExportSource(plan, source));
  FOVEA_ASSIGN_OR_RETURN(const PaneTracks tracks, TracksOf(plan));
  return sink(PrintJson(OtioWriter(plan, source).Timeline(tracks)));
}

}  // namespace fovea
