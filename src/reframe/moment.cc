#include "src/reframe/moment.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/reframe/framing.h"
#include "src/reframe/tune.h"

namespace fovea::reframe {
namespace {

// Worths are counted against that of all the gaze, which is 1.
constexpr float kFollowedWorth = 8;
constexpr float kHiddenWorth = 1.5F;  // For all the gaze, as it must outweigh where that goes meanwhile.

cv::Rect2f Grown(const cv::Rect2f& box, float beside, float above, float below) {
  return {box.x - beside, box.y - above, box.width + 2 * beside, box.height + above + below};
}

// A straight edge that is neither of an inset near the picture's edge nor of a split screen is a door or a window.
bool IsPanel(const cv::Rect2f& panel, const cv::Rect2f& area) {
  if (panel.empty()) return false;
  const float width = panel.width / area.width, height = panel.height / area.height;
  const float beside = std::min(panel.x - area.x, area.br().x - panel.br().x) / area.width;
  if (IsInset(panel, area)) return beside < 0.08F && width > 0.1F && width < 2 * height && height < 2.5F * width;
  return beside < 0.2F && width > 0.28F && width < 0.56F && height > 0.45F;
}

// A face camera may be cut out, or as dark as the game around it. It is a lone, living face with no legs, which sits in a
// corner of a picture that has text.
cv::Rect2f InsetWithoutEdges(const SceneFace& face, const CropScene& scene, const cv::Rect2f& area) {
  const cv::Point2f off = (face.box.tl() + face.box.br() - area.tl() - area.br()) / 2;
  const auto is_peer = [&](const SceneFace& other) { return 1.5F * other.box.width > face.box.width; };
  const auto is_body = [&](const SceneFigure& figure) {
    return figure.is_person && figure.box.height > 4 * face.box.height && !(figure.box & face.box).empty();
  };
  if (std::abs(off.x) < 0.32F * area.width || std::abs(off.y) < 0.2F * area.height || face.pace > 0.4F || face.talking < 0.05F ||
      face.box.height < 0.08F * area.height || face.box.height > 0.25F * area.height || scene.lines.empty() ||
      std::ranges::count_if(scene.faces, is_peer) > 1 || std::ranges::any_of(scene.figures, is_body)) {
    return {};
  }
  return Grown(face.box, 1.1F * face.box.width, 0.45F * face.box.height, 0.45F * face.box.height) & area;
}

// A wheel may pass for a face.
bool IsPartOfAThing(const SceneFace& face, const CropScene& scene) {
  const auto is_in = [&](bool person) {
    return std::ranges::any_of(scene.figures, [&](const SceneFigure& figure) {
      return figure.is_person == person && (figure.box & face.box).area() > face.box.area() / 2;
    });
  };
  return is_in(false) && !is_in(true);
}

void WeighHeads(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment) {
  const cv::Size2f window = LargestSize(area.size(), remit.options.aspect);
  // Lips in profile give weak signs, so each face's are weighed against the others', and against silence.
  float widest = 0, all_talk = TUNE(SILENCE, 0.05F);
  for (const SceneFace& face : scene.faces) widest = std::max(widest, face.box.width);
  const auto talk_of = [&](const SceneFace& face) {
    return std::pow(face.talking * std::min(face.box.width / (0.6F * widest), 1.0F), TUNE(TALKPOW, 1.5F));
  };
  for (const SceneFace& face : scene.faces) all_talk += face.box.empty() ? 0 : talk_of(face);
  for (SceneFace face : scene.faces) {
    const auto [width, height] = face.box.size();
    const cv::Rect2f box = Grown(face.box, TUNE(EARS, 0.06F) * width, 0.35F * height, 0.05F * height) & area;
    if (box.empty()) continue;
    face.panel &= area;
    if (!IsPanel(face.panel, area)) face.panel = InsetWithoutEdges(face, scene, area);
    const float gaze = GazeOn(face, moment.gaze);
    // One in a crowd counts for little, and one who is nearer than all others for more than the density says.
    const float sure = std::clamp((face.score - TUNE(SURE0, 0.5F)) / TUNE(SURE1, 0.45F), 0.0F, 1.0F) * (IsPartOfAThing(face, scene) ? 0.4F : 1);
    const float size = sure * std::min(width / (TUNE(SMALL, 0.18F) * std::min(window.width, window.height)), 1.0F);
    const float nearness = size * size * std::pow(width / widest, 2.0F);
    const float filling = std::min(width / (0.3F * std::min(area.width, area.height)), 1.0F);
    // Somebody on the move is expected to cross the edge now and then.
    const float calm = 1 / (1 + std::pow(face.pace / TUNE(PACE, 0.6F), 4.0F));
    float worth = TUNE(HGAZE, 0.5F) * sure * gaze +
                  nearness * (TUNE(HNEAR, 0.15F) * calm + TUNE(HFILL, 0.6F) * filling * filling) +
                  TUNE(HTALK, 2.5F) * size * std::sqrt(calm) * talk_of(face) / all_talk;
    worth += kHiddenWorth * face.gaze_if_seen;
    if (IsInset(face.panel, area)) worth += TUNE(HINSET, 0.8F);
    if (face.followed) worth += kFollowedWorth;
    // One who talks is shown from the waist up, and any other from head to foot.
    const float faces_high = std::lerp(12.0F, 6.0F, face.talking);
    const float slice_cost = TUNE(SLICE, 0.1F) * calm * size * size * std::lerp(TUNE(SLICEFAR, 0.3F), 1.0F, nearness);
    moment.heads.push_back({{box, worth, slice_cost}, face, std::max(window.height / (faces_high * height), 1.0F)});
  }
  if (!remit.is_still) return;
  // A picture has no later frames that could make up for a missing head. The others count only by their gaze.
  const auto claim = [&](const Head& head) { return GazeOn(head.face, moment.gaze) + TUNE(SSIZE, 0.5F) * head.face.box.height / area.height; };
  const auto subject = std::ranges::max_element(moment.heads, {}, claim);
  for (auto head = moment.heads.begin(); head != moment.heads.end(); ++head) {
    head->worth = head == subject && claim(*head) > TUNE(STILLMIN, 0.15F) ? TUNE(STILL, 1) : TUNE(SREST, 0.2F) * head->worth;
    if (head->face.followed) head->worth += kFollowedWorth;
    head->slice_cost *= TUNE(SSLICE, 0.3F);
  }
}

void WeighLines(const CropScene& scene, const cv::Rect2f& area, Moment& moment) {
  const cv::Rect2f picture({}, cv::Size2f(scene.display_size));
  float people_and_gaze = 1;
  for (const Head& head : moment.heads) people_and_gaze += head.face.followed ? 0 : head.worth;
  const auto count = [&](TextRole role) { return static_cast<float>(std::ranges::count(scene.lines, role, &SceneLine::role)); };
  for (const SceneLine& line : scene.lines) {
    const cv::Rect2f ink = line.box;
    const float beside = std::min(0.8F * ink.height, 0.03F * picture.width);
    Words words = {{Grown(ink, beside, 0.2F * ink.height, 0.2F * ink.height) & picture}, line.role};
    // Subtitles in a black bar can still be shown in a pane of their own.
    if (words.role != TextRole::kCaption) words.box &= area;
    if (words.box.empty()) continue;
    const float share = 1 / count(words.role);
    switch (words.role) {
      case TextRole::kSign:
        words.slice_cost = TUNE(SIGN, 0.3F) * moment.gaze.Within(words.box);
        break;
      case TextRole::kLogo:
        words.slice_cost = 0.02F * share;
        break;
      case TextRole::kTicker:
        words.slice_cost = TUNE(TICKER, 0.12F) * share;
        break;
      case TextRole::kCaption:
        words.worth = 0.1F * share;
        words.slice_cost = share;
        break;
      case TextRole::kTitle:
      case TextRole::kSlide:
        words.worth = TUNE(TITLE, 2.0F) * people_and_gaze * share;
        words.slice_cost = 0.6F * share;
        if (words.role == TextRole::kSlide) moment.page.box |= words.box;
        break;
    }
    moment.lines.push_back(words);
  }
  if (moment.page.box.empty()) return;
  // Its pictures and diagrams matter too, unless a speaker has a part of the frame.
  const auto is_speaker = [&](const Head& head) { return head.face.talking > 0.3F && !IsInset(head.face.panel, area); };
  if (std::ranges::none_of(moment.heads, is_speaker)) moment.page.box = area;
  moment.page.worth = TUNE(PAGE, 1.0F);
}

// A person who is too wide for the window is a close-up, which may be cropped. A car or an animal may not.
void WeighFigures(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment) {
  const cv::Size2f window = LargestSize(area.size(), remit.options.aspect);
  for (const SceneFigure& figure : scene.figures) {
    const cv::Rect2f box = figure.box & area;
    if (box.empty() || (figure.is_person && (box.width > window.width || box.height > window.height))) continue;
    const float sure = std::clamp((figure.score - TUNE(FSURE, 0.6F)) / 0.12F, 0.0F, 1.0F);
    // One that the source has cut off already is a close-up too.
    const cv::Rect2f inner = Grown(area, -0.03F * area.width, -0.03F * area.height, -0.03F * area.height);
    const int sides_cut = (box.x < inner.x) + (box.y < inner.y) + (box.br().x > inner.br().x) + (box.br().y > inner.br().y);
    const float worth =
        figure.is_person ? TUNE(PERSON, 0.3F) : TUNE(FIG, 1.3F) * std::pow(0.7F, static_cast<float>(sides_cut));
    moment.figures.push_back({box, worth * sure * std::pow(moment.gaze.Within(box), 2.0F)});
  }
}

void WeighTargets(const CropScene& scene, Moment& moment) {
  for (const SceneBall& ball : scene.balls) {
    const float in_play =
        TUNE(BALL, 0.4F) * std::clamp(ball.speed / 0.15F, 0.0F, 1.0F) / static_cast<float>(scene.balls.size());
    moment.targets.push_back({ball.box, in_play});
    if (!ball.bounce.empty()) moment.targets.push_back({ball.bounce, in_play / 2});
  }
  if (scene.followed.empty()) return;
  const float room = scene.followed.width / 2;
  const cv::Rect2f box = Grown(scene.followed, room, 0, 0) & cv::Rect2f({}, cv::Size2f(scene.display_size));
  moment.targets.push_back({box, kFollowedWorth});
}

// Where the gaze gathers in a small place there is a subject, which must not touch the edge. The further out it is, the
// more it has drawn the gaze against the pull of the centre.
void WeighPeaks(const Map& density, cv::Size picture, const cv::Rect2f& area, Moment& moment) {
  constexpr int kReach = 4;  // In cells.
  Map narrow, wide;
  cv::blur(density, narrow, {3, 3});
  cv::blur(density, wide, {2 * kReach + 1, 2 * kReach + 1});
  Map prominence = 9 * (narrow - wide);
  const cv::Size2f cell(cv::Size2d(1.0 * picture.width / density.cols, 1.0 * picture.height / density.rows));
  for (int found = 0; found < TUNE(PEAKS, 3); ++found) {
    double height = 0;
    cv::Point peak;
    cv::minMaxLoc(prominence, nullptr, &height, nullptr, &peak);
    if (height < TUNE(PEAKMIN, 0.01F)) return;
    prominence(cv::Rect(peak.x - kReach, peak.y - kReach, 2 * kReach + 1, 2 * kReach + 1) & cv::Rect({}, density.size())) = 0;
    const cv::Rect2f middle({static_cast<float>(peak.x) * cell.width, static_cast<float>(peak.y) * cell.height}, cell);
    const cv::Rect2f box = Grown(middle, TUNE(PEAKW, 2.0F) * cell.width, cell.height, cell.height) & area;
    const cv::Point2f off = (box.tl() + box.br() - area.tl() - area.br());
    const float across = std::abs(off.x) / area.width, down = std::abs(off.y) / area.height;
    const auto is_on = [&](const Head& head) { return head.face.box.width > 2 * cell.width && !(head.box & middle).empty(); };
    const bool is_logo = across > 0.7F && down > 0.7F;
    if (box.empty() || is_logo || std::ranges::any_of(moment.heads, is_on)) continue;
    moment.targets.push_back({box, TUNE(PEAK, 6.5) * static_cast<float>(height) * (1 + TUNE(OUT, 2.0F) * across)});
  }
}

// People do read captions and tickers, but that says nothing of where the subject is.
void DisregardOverlays(const CropScene& scene, Map& density) {
  const cv::Point2f cells(static_cast<float>(density.cols) / static_cast<float>(scene.display_size.width),
                          static_cast<float>(density.rows) / static_cast<float>(scene.display_size.height));
  cv::Mat1b overlaid = cv::Mat1b::zeros(density.size());
  for (const SceneLine& line : scene.lines) {
    if (line.role != TextRole::kCaption && line.role != TextRole::kLogo && line.role != TextRole::kTicker) continue;
    const cv::Rect2f box = line.box;
    const cv::Rect2f covered(box.x * cells.x, box.y * cells.y, box.width * cells.x, box.height * cells.y);
    overlaid(cv::Rect(Grown(covered, 1.5F, 1.5F, 1.5F)) & cv::Rect({}, density.size())) = 1;
  }
  cv::multiply(density, 0.1, density);
  cv::add(density, 9 * density, density, overlaid == 0);
}

void ShareOut(Moment& moment) {
  const auto each_thing = [&](const auto& use) {
    std::ranges::for_each(moment.heads, use);
    std::ranges::for_each(moment.lines, use);
    std::ranges::for_each(moment.figures, use);
    std::ranges::for_each(moment.targets, use);
    use(moment.page);
  };
  float total = 1;
  each_thing([&](const Thing& thing) { total += thing.worth; });
  each_thing([&](Thing& thing) { thing.worth /= total; });
  moment.gaze_worth = 1 / total;
  // Half of a face is worse than none of it.
  for (Head& head : moment.heads) head.slice_cost += TUNE(SLICEW, 0.3F) * head.worth;
}

}  // namespace

GazeField::GazeField(const Map& density, cv::Size picture)
    : cells_a_pixel_(cv::Point2d(1.0 * density.cols / picture.width, 1.0 * density.rows / picture.height)) {
  cv::integral(density, sums_, CV_32F);
}

float GazeField::Before(float x, float y) const {
  const float across = std::clamp(x * cells_a_pixel_.x, 0.0F, static_cast<float>(sums_.cols - 1));
  const float down = std::clamp(y * cells_a_pixel_.y, 0.0F, static_cast<float>(sums_.rows - 1));
  const int column = std::min(static_cast<int>(across), sums_.cols - 2);
  const int row = std::min(static_cast<int>(down), sums_.rows - 2);
  const auto along = [&, part = across - static_cast<float>(column)](const float* sums) {
    return sums[column] + part * (sums[column + 1] - sums[column]);
  };
  const float above = along(sums_[row]);
  return above + (down - static_cast<float>(row)) * (along(sums_[row + 1]) - above);
}

float GazeField::Within(const cv::Rect2f& box) const {
  if (sums_.empty()) return 0;
  const auto [right, bottom] = box.br();
  return Before(right, bottom) - Before(box.x, bottom) - Before(right, box.y) + Before(box.x, box.y);
}

float GazeOn(const SceneFace& face, const GazeField& gaze) {
  constexpr float kAround = 0.3F;  // Of its box. Looks that land there are meant for it.
  return gaze.Within(Grown(face.box, kAround * face.box.width, kAround * face.box.height, kAround * face.box.height));
}

bool IsInset(const cv::Rect2f& panel, const cv::Rect& area) {
  const cv::Size2f whole = area.size();
  return !panel.empty() && panel.width < 0.45F * whole.width && panel.height < 0.6F * whole.height;
}

Moment Weigh(const CropScene& scene, Map density, const cv::Rect& area, const Remit& remit) {
  Moment moment;
  if (density.empty()) return moment;
  // Gaze that rests around the centre would hold the window there, so the peaks count for more.
  cv::pow(density, remit.is_still ? TUNE(SPOW, 1) : TUNE(POW, 1.25), density);
  if (!scene.lines.empty()) DisregardOverlays(scene, density);
  density = ToDensity(density);
  moment.gaze = moment.gaze_ahead = GazeField(density, scene.display_size);
  WeighHeads(scene, area, remit, moment);
  WeighLines(scene, area, moment);
  if (!remit.is_still || TUNE(SFIG, 0)) WeighFigures(scene, area, remit, moment);
  WeighTargets(scene, moment);
  if (!remit.is_still || TUNE(SPEAK, 0)) WeighPeaks(density, scene.display_size, area, moment);
  ShareOut(moment);
  return moment;
}

}  // namespace fovea::reframe
