#include "src/payload/fusion.h"

#include <fmt/format.h>

namespace fovea {
namespace {

v1::FusionFitSummary::Scores HeldOutToProto(const HeldOutScores& scores) {
  v1::FusionFitSummary::Scores proto;
  proto.set_frames(scores.frames);
  proto.set_gain_bits(scores.gain_bits);
  proto.set_nss(scores.nss);
  proto.set_center_nss(scores.center_nss);
  return proto;
}

std::string Row(const std::string& label, const v1::FusionFitSummary::Scores& scores) {
  return fmt::format("\n{:<8}{:8}{:12.3f}{:8.3f}{:13.3f}", label, scores.frames(), scores.gain_bits(), scores.nss(),
                     scores.center_nss());
}

}  // namespace

v1::Fusion ToProto(const Fusion& fusion) {
  v1::Fusion proto;
  for (const Fusion::Member& member : fusion.members) {
    v1::Fusion::Member& added = *proto.add_members();
    added.set_model(member.model);
    added.set_weight(member.weight);
  }
  if (fusion.geometric_offset) proto.mutable_geometric()->set_offset(*fusion.geometric_offset);
  proto.set_blur(fusion.blur);
  if (fusion.sharpening != 1) proto.set_sharpening(fusion.sharpening);
  if (fusion.center) {
    v1::Fusion::Center& center = *proto.mutable_center();
    center.set_shift_x(fusion.center->shift.x);
    center.set_shift_y(fusion.center->shift.y);
    center.set_sigma_x(fusion.center->sigma.x);
    center.set_sigma_y(fusion.center->sigma.y);
  }
  proto.set_floor(fusion.floor);
  return proto;
}

Fusion FromProto(const v1::Fusion& fusion) {
  Fusion result{.blur = fusion.blur(), .floor = fusion.floor()};
  for (const v1::Fusion::Member& member : fusion.members()) result.members.push_back({member.model(), member.weight()});
  if (fusion.has_geometric()) result.geometric_offset = fusion.geometric().offset();
  if (fusion.has_sharpening()) result.sharpening = fusion.sharpening();
  if (fusion.has_center()) {
    const v1::Fusion::Center& center = fusion.center();
    result.center = {.shift = {center.shift_x(), center.shift_y()}, .sigma = {center.sigma_x(), center.sigma_y()}};
  }
  return result;
}

v1::FusionFitSummary ToProto(const FitSummary& summary) {
  v1::FusionFitSummary proto;
  proto.set_items(summary.items);
  proto.set_frames(summary.frames);
  for (const HeldOutScores& fold : summary.folds) *proto.add_folds() = HeldOutToProto(fold);
  if (!summary.folds.empty()) *proto.mutable_held_out() = HeldOutToProto(summary.held_out);
  proto.set_converged(summary.converged);
  return proto;
}

std::string Describe(const v1::FusionFitSummary& summary) {
  if (summary.folds().empty()) return "Fitted on a single frame, so nothing could be held out to test it.";
  std::string text = summary.items() > 1
                         ? fmt::format("Fitted on {} frames of {} items.", summary.frames(), summary.items())
                         : fmt::format(
                               "Fitted on {} frames of one clip. The folds are segments of it, so they do not "
                               "show how the fusion does on other footage.",
                               summary.frames());
  text += "\nheld out  frames  gain, bits     NSS  centre's NSS";
  for (int i = 0; i < summary.folds_size(); ++i) text += Row(fmt::format("fold {}", i + 1), summary.folds(i));
  text += Row("all", summary.held_out());
  if (summary.held_out().gain_bits() <= 0) text += "\nIt is no better than the centre bias alone; add more gaze.";
  if (!summary.converged()) text += "\nThe search stopped at its limit, so a slightly better fusion may exist.";
  return text;
}

}  // namespace fovea
