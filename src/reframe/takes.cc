#include "src/reframe/takes.h"

#include <algorithm>
#include <map>

#include "src/reframe/cast.h"

namespace fovea::reframe {
namespace {

constexpr float kCostOfTwoPanes = 0.04F, kCostOfThreePanes = 0.06F, kCostOfFit = 0.02F, kCostOfFitInStill = 0.08F;

const cv::Rect2d kWholeOutput = Pane().output;

// The area without the bands at its top and bottom that have captions, or also tickers.
cv::Rect ClearOfOverlays(std::span<const Moment> moments, const cv::Rect& area, bool only_captions) {
  constexpr double kWidestBand = 0.33;
  int top = area.y, bottom = area.br().y;
  for (const Moment& moment : moments) {
    for (const Words& line : moment.lines) {
      if (line.role != TextRole::kCaption && (only_captions || line.role != TextRole::kTicker)) continue;
      const int above = cvFloor(line.box.y), below = cvCeil(line.box.br().y);
      if (below < area.y + kWidestBand * area.height) top = std::max(top, below);
      if (above > area.br().y - kWidestBand * area.height) bottom = std::min(bottom, above);
    }
  }
  return {area.x, top, area.width, bottom - top};
}

// The part of the output from `from` to `to`, in shares of its longer side.
cv::Rect2d BandOfOutput(double from, double to, double aspect) {
  return aspect < 1 ? cv::Rect2d(0, from, 1, to - from) : cv::Rect2d(from, 0, to - from, 1);
}

// In the middle of the part that no button covers, as far as it fits.
cv::Rect2d CentredInOutput(cv::Size2d size, const Remit& remit) {
  const cv::Rect2d safe = remit.SafeArea();
  return {std::clamp(safe.x + (safe.width - size.width) / 2, 0.0, std::max(1 - size.width, 0.0)),
          std::clamp(safe.y + (safe.height - size.height) / 2, 0.0, std::max(1 - size.height, 0.0)),
          std::min(size.width, 1.0), std::min(size.height, 1.0)};
}

class Proposer {
 public:
  Proposer(std::span<const Moment> moments, const cv::Rect& area, const Remit& remit, Rushes& rushes)
      : moments_(moments),
        area_(area),
        remit_(remit),
        aspect_(remit.options.aspect),
        window_(LargestSize(area.size(), aspect_)),
        clear_(ClearOfOverlays(moments, area, /*only_captions=*/true)),
        rushes_(rushes) {
    if (!remit.is_still) groups_ = GroupsOf(moments, 1.05F * static_cast<float>(window_.width));
  }

  void Windows() {
    Add(Layout::kWindow, {rushes_.Add(FreeWindow(area_, remit_))}, 0, "follows the gaze");
    if (remit_.is_still) return;
    const cv::Rect cleared = ClearOfOverlays(moments_, area_, /*only_captions=*/false);
    if (clear_ != area_)
      Add(Layout::kWindow, {Free(clear_, kWholeOutput)}, 0, "follows the gaze, clear of the captions");
    if (cleared != clear_)
      Add(Layout::kWindow, {Free(cleared, kWholeOutput)}, 0, "follows the gaze, clear of a ticker");
    for (const Group& group : groups_) {
      const auto add = [&](const cv::Rect& room, double zoom, std::string_view reason) {
        Add(Layout::kWindow, {On(group, room, kWholeOutput, zoom)}, 0, reason);
      };
      add(area_, 1, "shows who talks or is watched");
      if (clear_ != area_) add(clear_, 1, "shows who talks or is watched, clear of the captions");
      if (!group.panel.empty() && !IsInset(group.panel, area_))
        add(RoomOf(group), 1, "shows one part of a split screen");
      const double zoom = std::min<double>(group.wanted_zoom, MostZoom());
      if (zoom > 1.15) add(RoomOf(group), zoom, "zooms in on a distant person");
    }
  }

  void Stacks() {
    StacksOfPeople(2, kCostOfTwoPanes);
    if (std::max(aspect_, 1 / aspect_) > 1.6) StacksOfPeople(3, kCostOfThreePanes);
    cv::Rect2f page;
    for (const Moment& moment : moments_) page |= moment.page.box;
    for (const Group& group : groups_) {
      if (group.people.size() == 1 && IsInset(group.panel, area_)) InsetOverPicture(group);
      if (group.people.size() == 1 && !page.empty()) PageOverSpeaker(page, group);
    }
  }

  void Fits() {
    const float cost = remit_.is_still ? kCostOfFitInStill : kCostOfFit;
    Add(Layout::kFit, {rushes_.Add(WholePicture(area_, remit_))}, cost, "shows the whole picture");
    if (!remit_.Allows(Layout::kWindow)) return;
    const bool across = window_.width < area_.width;
    const double most = across ? 1.0 * area_.width / window_.width : 1.0 * area_.height / window_.height;
    // In a video, thin bands look like a mistake. From 9:16 these steps give about 4:5, 1:1 and 4:3.
    const double step = remit_.is_still ? 1.1 : 1.28;
    for (double wider = remit_.is_still ? step : 1.42; wider < most / std::sqrt(step) && wider < 12; wider *= step) {
      const cv::Rect2d output = CentredInOutput(across ? cv::Size2d(1, 1 / wider) : cv::Size2d(1 / wider, 1), remit_);
      Add(Layout::kFit, {Free(area_, output)}, cost, "shows what is too large for a window");
    }
  }

 private:
  void Add(Layout layout, std::vector<size_t> cameras, float cost, std::string_view reason) {
    rushes_.takes.push_back({layout, std::move(cameras), cost, reason});
  }

  double AspectOf(const cv::Rect2d& output) const { return aspect_ * output.width / output.height; }

  // A window with fewer pixels than this looks soft on a phone.
  double MostZoom() const {
    constexpr double kLeastLongSide = 480;
    return std::clamp(std::max(window_.width, window_.height) / kLeastLongSide, 1.0, 2.5);
  }

  cv::Rect RoomOf(const Group& group) const {
    const cv::Rect panel(cv::Point(cvCeil(group.panel.x), cvCeil(group.panel.y)),
                         cv::Point(cvFloor(group.panel.br().x), cvFloor(group.panel.br().y)));
    const cv::Rect room = panel & (IsInset(group.panel, area_) ? area_ : clear_);
    return room.empty() ? clear_ : room;
  }

  size_t Free(const cv::Rect& room, const cv::Rect2d& output, const Brief& brief = {}) {
    return rushes_.Add({Framing(room, LargestSize(room.size(), AspectOf(output))), output, area_, remit_, brief});
  }

  // It slides sideways, at the height that puts their eyes in the upper third with room above their heads.
  size_t On(const Group& group, const cv::Rect& room, const cv::Rect2d& output, double zoom) {
    const double aspect = AspectOf(output);
    const cv::Rect2d clear = output & remit_.SafeArea();
    const double clear_top = (clear.y - output.y) / output.height;
    const double clear_height = std::max(clear.height / output.height, 0.5);
    const double needed = std::max((group.faces.height + 0.75 * group.face_height) / clear_height,
                                   (group.faces.width + 0.5 * group.face_height) / aspect);
    const double height = std::max(window_.height * output.height / zoom, needed);
    const cv::Size size = LargestSize({1.0 * room.width, std::min<double>(room.height, height)}, aspect);
    cv::Rect rail = room;
    if (size.width < room.width) {
      const double spare = size.height * clear_height - group.faces.height;
      const double above =
          std::clamp(0.3 * spare, 0.5 * group.face_height, std::max(0.7 * spare, 0.5 * group.face_height));
      rail.y = std::clamp(cvRound(group.faces.y - above - clear_top * size.height), room.y, room.br().y - size.height);
      rail.height = size.height;
    }
    // A pane of a stack leaves the other people to the other panes.
    const Brief brief = {.people = group.people, .share_of_the_rest = output == kWholeOutput ? 0.5F : 0};
    return rushes_.Add({Framing(rail, size), output, area_, remit_, brief});
  }

  // The panes share out the part that no button covers, and the outer ones take the margins too.
  double SeamBefore(size_t pane, size_t panes) const {
    const double share = static_cast<double>(pane) / static_cast<double>(panes);
    const cv::Rect2d safe = remit_.SafeArea();
    if (pane == 0 || pane == panes) return share;
    return aspect_ < 1 ? safe.y + share * safe.height : safe.x + share * safe.width;
  }

  // Each choice of groups that follow each other from left to right, as they do in the stack from top to bottom.
  void StacksOfPeople(size_t panes, float cost) {
    std::map<std::pair<size_t, size_t>, size_t> cameras;  // By pane and group.
    const auto camera = [&](size_t pane, size_t index) {
      const Group& group = groups_[index];
      const auto [found, is_new] = cameras.try_emplace({pane, index});
      const double zoom = std::clamp<double>(group.wanted_zoom, 1, MostZoom());
      if (is_new)
        found->second =
            On(group, RoomOf(group), BandOfOutput(SeamBefore(pane, panes), SeamBefore(pane + 1, panes), aspect_), zoom);
      return found->second;
    };
    // Small faces, and those far behind the nearest, are a crowd.
    double least_height = 0.11 * area_.height / MostZoom();
    for (const Group& group : groups_) least_height = std::max(least_height, 0.5 * group.face_height);
    const auto is_portrait = [&](size_t index) {
      return groups_[index].is_settled && groups_[index].face_height > least_height;
    };
    const auto follows = [&](size_t later, size_t earlier) {
      return later > earlier && is_portrait(later) && is_portrait(earlier) &&
             std::ranges::find_first_of(groups_[later].people, groups_[earlier].people) == groups_[later].people.end();
    };
    for (size_t a = 0; a < groups_.size(); ++a) {
      for (size_t b = 0; b < groups_.size(); ++b) {
        if (!follows(b, a)) continue;
        if (panes == 2) Add(Layout::kStack, {camera(0, a), camera(1, b)}, cost, "shows people who matter at once");
        for (size_t c = 0; panes == 3 && c < groups_.size(); ++c) {
          if (!follows(c, b)) continue;
          Add(Layout::kStack, {camera(0, a), camera(1, b), camera(2, c)}, cost, "shows people who matter at once");
        }
      }
    }
  }

  void InsetOverPicture(const Group& group) {
    constexpr double kInsetShare = 1.0 / 3;
    const size_t inset = On(group, RoomOf(group), BandOfOutput(0, kInsetShare, aspect_), /*zoom=*/0.1);
    Add(Layout::kStack, {inset, Free(clear_, BandOfOutput(kInsetShare, 1, aspect_), {.elsewhere = group.people})}, 0,
        "shows a face camera with the rest of the picture");
  }

  void PageOverSpeaker(const cv::Rect2f& page, const Group& group) {
    const cv::Point margin = cv::Point(area_.width, area_.height) / 16;
    const cv::Rect slide = cv::Rect(cv::Point(page.tl()) - margin, cv::Point(page.br()) + margin) & area_;
    if (slide.empty()) return;
    const double relative = slide.size().aspectRatio() / aspect_;
    const double share = std::min(aspect_ < 1 ? 1 / relative : relative, 0.65);
    // An inset has too few pixels to fill the rest.
    const double speaker_share = IsInset(group.panel, area_) ? std::min(1 - share, 0.36) : 1 - share;
    const double from = (1 - share - speaker_share) / 2;
    const cv::Rect2d band = BandOfOutput(from, from + share, aspect_) & remit_.SafeArea();
    if (share < 0.1 || band.empty()) return;
    const double width = std::min(band.width, band.height * relative), height = width / relative;
    const cv::Rect2d output(band.x + (band.width - width) / 2, band.y + (band.height - height) / 2, width, height);
    const size_t whole = rushes_.Add({Framing(slide, slide.size()), output, area_, remit_});
    const double zoom = std::clamp<double>(group.wanted_zoom, 1, MostZoom());
    Add(Layout::kStack,
        {whole, On(group, RoomOf(group), BandOfOutput(from + share, from + share + speaker_share, aspect_), zoom)}, 0,
        "shows a slide with its speaker");
  }

  std::span<const Moment> moments_;
  const cv::Rect area_;
  const Remit& remit_;
  const double aspect_;
  const cv::Size window_;  // At full height.
  const cv::Rect clear_;   // Of captions.
  std::vector<Group> groups_;
  Rushes& rushes_;
};

}  // namespace

Camera FreeWindow(const cv::Rect& area, const Remit& remit) {
  const double aspect = remit.options.aspect;
  const cv::Size size = remit.is_crop ? CropSize(area.size(), aspect) : LargestSize(area.size(), aspect);
  return {Framing(area, size), kWholeOutput, area, remit};
}

Camera WholePicture(const cv::Rect& area, const Remit& remit) {
  const cv::Rect2d safe = remit.SafeArea();
  // Less than a line would be left of a picture that is thinner than this.
  constexpr double kMostTimesWider = 50;
  const double wider =
      std::clamp(area.size().aspectRatio() / remit.options.aspect, 1 / kMostTimesWider, kMostTimesWider);
  const double width = std::min(safe.width, safe.height * wider);
  return {Framing(area, LargestSize(area.size(), wider * remit.options.aspect)),
          CentredInOutput({width, width / wider}, remit), area, remit};
}

void ProposeTakes(std::span<const Moment> moments, const cv::Rect& area, const Remit& remit, Rushes& rushes) {
  Proposer propose(moments, area, remit, rushes);
  if (remit.Allows(Layout::kWindow)) propose.Windows();
  if (remit.Allows(Layout::kStack)) propose.Stacks();
  if (remit.Allows(Layout::kFit)) propose.Fits();
  // A stack needs two subjects.
  if (rushes.takes.empty()) propose.Windows();
}

}  // namespace fovea::reframe
