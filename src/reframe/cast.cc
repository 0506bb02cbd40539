#include "src/reframe/cast.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fovea::reframe {
namespace {

constexpr double kLongestAbsenceSeconds = 3, kPaceSeconds = 0.4, kLeastStepSeconds = 1e-6;

template <typename Measure>
float MedianOf(const std::vector<const Head*>& heads, const Measure& measure) {
  std::vector<float> values(heads.size());
  std::ranges::transform(heads, values.begin(), [&](const Head* head) { return measure(*head); });
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

cv::Rect2f MedianBox(const std::vector<const Head*>& heads, cv::Rect2f SceneFace::* box) {
  const auto median = [&](float cv::Rect2f::* part) {
    return MedianOf(heads, [&](const Head& head) { return head.face.*box.*part; });
  };
  return {median(&cv::Rect2f::x), median(&cv::Rect2f::y), median(&cv::Rect2f::width), median(&cv::Rect2f::height)};
}

std::vector<Group> MainPeople(std::span<const Moment> moments) {
  constexpr size_t kMaxPeople = 5, kTicksToSettle = 12;
  constexpr float kLeastWorth = 0.05F;
  constexpr float kPaceWhenSettled = 0.6F;
  std::map<uint32_t, std::pair<float, std::vector<const Head*>>> sightings;
  for (const Moment& moment : moments) {
    for (const Head& head : moment.heads) {
      auto& [worth, heads] = sightings[head.face.id];
      worth += moment.seconds * head.worth;
      heads.push_back(&head);
    }
  }
  std::vector<Group> people;
  for (const auto& [id, seen] : sightings) {
    const auto& [worth, heads] = seen;
    if (worth < kLeastWorth) continue;
    const cv::Rect2f face = MedianBox(heads, &SceneFace::box);
    const auto zoom = [](const Head* head) { return head->wanted_zoom; };
    const auto talks = [](const Head* head) { return head->face.talking; };
    const float wanted_zoom = std::lerp(MedianOf(heads, [](const Head& head) { return head.wanted_zoom; }),
                                        zoom(std::ranges::max(heads, {}, talks)), 0.5F);
    const bool is_settled = MedianOf(heads, [](const Head& head) { return head.face.pace; }) < kPaceWhenSettled &&
                            heads.size() >= std::min<size_t>(kTicksToSettle, moments.size() / 2);
    people.push_back({{id}, face, face.height, MedianBox(heads, &SceneFace::panel), wanted_zoom, is_settled, worth});
  }
  std::ranges::stable_sort(people, std::greater(), &Group::worth);
  people.resize(std::min(people.size(), kMaxPeople));
  std::ranges::stable_sort(people, {}, [](const Group& one) { return one.faces.x + one.faces.width / 2; });
  return people;
}

}  // namespace

void Roll::Recognise(CropScene& scene) {
  constexpr size_t kMaxEntries = 4 * CropScene::kMaxFaces;
  std::erase_if(entries_, [&](const Entry& entry) { return scene.seconds - entry.seconds > kLongestAbsenceSeconds; });
  std::vector<uint32_t> present(scene.faces.size());
  std::ranges::transform(scene.faces, present.begin(), &SceneFace::id);
  for (SceneFace& face : scene.faces) {
    auto entry = std::ranges::find(entries_, face.id, &Entry::last_id);
    if (entry == entries_.end()) {
      // In widths of the face. The longer somebody is gone, the further they may have got.
      const auto distance = [&](const Entry& one) {
        const float growth = face.box.width / one.box.width;
        if (std::ranges::count(present, one.last_id) > 0 || !(growth > 0.6F && growth < 1.6F)) return 1e9;
        return cv::norm(face.box.tl() - one.box.tl()) / face.box.width / (1 + scene.seconds - one.seconds);
      };
      entry = std::ranges::min_element(entries_, {}, distance);
      if (entry == entries_.end() || !(distance(*entry) < 1)) {
        if (entries_.size() == kMaxEntries) continue;
        entry = entries_.insert(entries_.end(), {.first_id = face.id, .box = face.box, .seconds = scene.seconds});
      }
    }
    const double step = scene.seconds - entry->seconds;
    cv::Point2f velocity = entry->velocity;
    if (step > kLeastStepSeconds && face.box.width >= 1) {
      const cv::Point2f now =
          (face.box.tl() + face.box.br() - entry->box.tl() - entry->box.br()) / (2 * step * face.box.width);
      velocity += (now - velocity) * (1 - std::exp(-step / kPaceSeconds));
    }
    *entry = {entry->first_id, face.id, face.box, scene.seconds, entry->followed || face.followed, velocity};
    face.pace = static_cast<float>(cv::norm(velocity));
    face.id = entry->first_id;
    face.followed = entry->followed;
  }
}

std::vector<Group> GroupsOf(std::span<const Moment> moments, float widest) {
  const std::vector<Group> people = MainPeople(moments);
  std::vector<Group> groups;
  for (auto first = people.begin(); first != people.end(); ++first) {
    Group group = groups.emplace_back(*first);
    for (auto next = first + 1; next != people.end() && (group.faces | next->faces).width <= widest; ++next) {
      group.people.push_back(next->people.front());
      group.faces |= next->faces;
      group.face_height = std::max(group.face_height, next->face_height);
      group.panel = {};
      group.wanted_zoom = std::min({group.wanted_zoom, next->wanted_zoom, 0.7F * widest / group.faces.width});
      group.is_settled = group.is_settled && next->is_settled;
      group.worth += next->worth;
      groups.push_back(group);
    }
  }
  return groups;
}

}  // namespace fovea::reframe
