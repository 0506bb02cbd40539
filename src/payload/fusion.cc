#include "src/payload/fusion.h"

namespace fovea {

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

}  // namespace fovea
