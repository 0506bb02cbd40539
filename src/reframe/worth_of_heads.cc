#include <cmath>

#include "src/reframe/boxes.h"
#include "src/reframe/framing.h"
#include "src/reframe/worth.h"

namespace fovea::reframe {
namespace {

constexpr float kWorthOfItsGaze = 0.5F;  // On top of what the gaze is worth anyway.
constexpr float kWorthOfBeingThere = 0.15F;
constexpr float kWorthOfFillingThePicture = 0.6F;  // A density underrates a face that is very near.
constexpr float kWorthOfTalking = 2.5F;
constexpr float kWorthOfTalkingInCrop = 0.8F;  // It cannot cut, and would be on its way all the time.
constexpr float kWorthOfFaceCamera = 0.8F;
constexpr float kWorthOfHiddenGaze = 3;  // It must outweigh where the gaze goes meanwhile.
constexpr float kHeadSliceCost = 0.1F;

// Whether somebody of about its size is in the main picture.
bool HasCompany(const SceneFace& face, const CropScene& scene, const cv::Rect2f& area) {
  return std::ranges::any_of(scene.faces, [&](const SceneFace& other) {
    const float ratio = other.box.width / face.box.width;
    const bool is_apart = ShareIn(other.box, face.panel) == 0 && !IsInset(other.panel, area);
    return other.id != face.id && is_apart && ratio > 0.67F && ratio < 1.5F;
  });
}

// A straight edge that is neither of an inset near the picture's edge nor of a split screen is a door or a window.
bool IsPanel(const cv::Rect2f& panel, const cv::Rect2f& area) {
  if (panel.empty()) return false;
  const float width = panel.width / area.width, height = panel.height / area.height;
  const float beside = std::min(panel.x - area.x, area.br().x - panel.br().x) / area.width;
  if (IsInset(panel, area)) return beside < 0.08F && width > 0.1F && width < 2 * height && height < 2.5F * width;
  return beside < 0.2F && width > 0.28F && width < 0.56F && height > 0.45F;
}

// A face camera may be cut out, or as dark as the game around it. It is a lone, living face with no legs, which sits in
// a corner of a picture that has text.
cv::Rect2f InsetWithoutEdges(const SceneFace& face, const CropScene& scene, const cv::Rect2f& area) {
  const auto is_body = [&](const SceneFigure& figure) {
    return figure.is_person && figure.box.height > 4 * face.box.height && ShareIn(face.box, figure.box) > 0;
  };
  const cv::Point2f out = OutFromCentre(face.box, area);
  const float height = face.box.height / area.height;
  const bool sits_in_corner = out.x > 0.64F && out.y > 0.4F && face.pace < 0.4F && height > 0.08F && height < 0.25F;
  const bool is_alone = !HasCompany(face, scene, area) && std::ranges::none_of(scene.figures, is_body);
  if (!sits_in_corner || !is_alone || face.talking < 0.05F || scene.lines.empty()) return {};
  return Grown(face.box, 1.1F * face.box.width, 0.45F * face.box.height, 0.45F * face.box.height) & area;
}

// From 0 to 1. A wheel may pass for a face.
float TrustIn(const SceneFace& face, const CropScene& scene) {
  const auto is_in = [&](bool person) {
    return std::ranges::any_of(scene.figures, [&](const SceneFigure& figure) {
      return figure.is_person == person && ShareIn(face.box, figure.box) > 0.5F;
    });
  };
  return Ramp(face.score, 0.5F, 0.95F) * (is_in(false) && !is_in(true) ? 0.4F : 1);
}

// For each face, the chance that it is the one who talks. Lips in profile give weak signs, so each face's are weighed
// against the others' and against silence. Those far behind the nearest count for less.
std::vector<float> SharesOfTalk(const std::vector<SceneFace>& faces, float widest) {
  constexpr float kSilence = 0.05F;
  std::vector<float> shares;
  float total = kSilence;
  for (const SceneFace& face : faces) {
    total += shares.emplace_back(std::pow(face.talking * Ramp(face.box.width, 0, 0.6F * widest), 1.5F));
  }
  for (float& share : shares) share /= total;
  return shares;
}

// A picture has no later frames that could make up for a missing head. The others give way to the gaze.
void FavourSubjectOfStill(const cv::Rect2f& area, Moment& moment) {
  constexpr float kLeastClaim = 0.2F;
  const auto claim = [&](const Head& head) {
    return moment.gaze.On(head.face) + head.face.box.height / area.height / 2;
  };
  const auto subject = std::ranges::max_element(moment.heads, {}, claim);
  for (auto head = moment.heads.begin(); head != moment.heads.end(); ++head) {
    head->worth = head == subject && claim(*head) > kLeastClaim ? 1 : head->worth / 10;
    head->slice_cost /= 4;
  }
}

}  // namespace

bool IsInset(const cv::Rect2f& panel, const cv::Rect2f& area) {
  return !panel.empty() && panel.width < 0.45F * area.width && panel.height < 0.6F * area.height;
}

void WeighHeads(const CropScene& scene, const cv::Rect2f& area, const Remit& remit, Moment& moment) {
  const cv::Size2f window = LargestSize(area.size(), remit.options.aspect);
  float widest = 1;
  for (const SceneFace& face : scene.faces) widest = std::max(widest, face.box.width);
  const std::vector<float> talk = SharesOfTalk(scene.faces, widest);
  for (size_t i = 0; i < scene.faces.size(); ++i) {
    SceneFace face = scene.faces[i];
    const auto [width, height] = face.box.size();
    const cv::Rect2f with_hair = Grown(face.box, 0.06F * width, 0.35F * height, 0.05F * height) & area;
    if (with_hair.width < 1 || with_hair.height < 1) continue;
    face.panel &= area;
    // One of several in a room may sit in front of a poster.
    if (IsInset(face.panel, area) && HasCompany(face, scene, area)) face.panel = {};
    if (!IsPanel(face.panel, area)) face.panel = InsetWithoutEdges(face, scene, area);

    // Each is from 0 to 1. One in a crowd counts for little, and one on the move may cross the edge now and then.
    const float trust = TrustIn(face, scene);
    const float size = trust * Ramp(width, 0, 0.18F * std::min(window.width, window.height));
    const float nearness = std::pow(size * width / widest, 2.0F);
    const float filling = std::pow(Ramp(width, 0, 0.3F * std::min(area.width, area.height)), 2.0F);
    const float calm = 1 / (1 + std::pow(face.pace / 0.6F, 4.0F));

    const float gaze = moment.gaze.On(face);
    const float worth = kWorthOfItsGaze * trust * gaze + kWorthOfHiddenGaze * std::max(face.gaze_if_seen - gaze, 0.0F) +
                        nearness * (kWorthOfBeingThere * calm + kWorthOfFillingThePicture * filling) +
                        (remit.is_crop ? kWorthOfTalkingInCrop : kWorthOfTalking) * size * std::sqrt(calm) * talk[i] +
                        (IsInset(face.panel, area) ? kWorthOfFaceCamera : 0);
    const float slice_cost = kHeadSliceCost * calm * size * size * std::lerp(0.3F, 1.0F, nearness);
    // One who talks is shown from the waist up, and any other from head to foot.
    const float faces_high = std::lerp(12.0F, 6.0F, face.talking);
    moment.heads.push_back(
        {{with_hair, worth, slice_cost}, face, std::max(window.height / (faces_high * height), 1.0F)});
  }
  if (remit.is_still) FavourSubjectOfStill(area, moment);
  for (Head& head : moment.heads) head.worth += head.face.followed ? kFollowedWorth : 0;
}

}  // namespace fovea::reframe
