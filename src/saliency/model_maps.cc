#include "src/saliency/model_maps.h"

#include <algorithm>

namespace fovea {

size_t ModelMaps::Add(const SaliencyModel& model) {
  const size_t place = std::ranges::find(members_, &model, &Member::model) - members_.begin();
  if (place == members_.size()) members_.push_back({&model});
  return place;
}

void ModelMaps::Advance(const FrameWindow& window, uint32_t dropped) {
  window_ = window;
  for (auto& [model, state] : members_) {
    if (model->follow != nullptr) state = model->follow(window, std::move(state), dropped);
  }
}

void ModelMaps::ForgetFrames() {
  window_ = {};
  for (Member& member : members_) member.state.reset();
}

int64_t ModelMaps::StateBytes() const {
  constexpr int64_t kStateBytes = 1400 << 10;
  return kStateBytes *
         std::ranges::count_if(members_, [](const Member& member) { return member.model->follow != nullptr; });
}

void ModelMaps::Gather() const {
  for (const Member& member : members_) {
    if (member.state) member.state->Gather();
  }
}

std::vector<Map> ModelMaps::Compute() const {
  std::vector<Map> maps;
  for (const auto& [model, state] : members_) maps.push_back(state ? state->map() : model->compute(window_));
  return maps;
}

}  // namespace fovea
