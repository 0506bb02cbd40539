// The people of a shot.
#pragma once

#include <span>
#include <vector>

#include "src/reframe/moment.h"

namespace fovea::reframe {

// A face that turns away or is hidden comes back with a new id. This gives it its first id again, and its pace,
// from the past alone.
class Roll {
 public:
  // Takes the scenes of one shot in order.
  void Recognise(CropScene& scene);

 private:
  struct Entry {
    uint32_t first_id, last_id;
    cv::Rect2f box;
    double seconds;
    bool followed;
    cv::Point2f velocity;
  };
  std::vector<Entry> entries_;
};

// One person, or neighbours who fit into one window, as they mostly are in a run of moments.
struct Group {
  std::vector<uint32_t> people;  // From left to right.
  cv::Rect2f faces;              // Around all their faces.
  float face_height = 0;         // The greatest.
  cv::Rect2f panel;              // Empty if they have none.
  float wanted_zoom = 1;
  bool is_settled = false;  // All of them stay for a while, and about where they are.
  float worth = 0;          // In score times seconds.
};

// The few people who matter most, from left to right, and after each the groups that begin with them and are at most
// this wide.
std::vector<Group> GroupsOf(std::span<const Moment> moments, float widest);

}  // namespace fovea::reframe
