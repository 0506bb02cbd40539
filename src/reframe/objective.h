// The one measure by which the director judges every way of showing a moment.
#pragma once

#include <span>

#include "src/reframe/boxes.h"
#include "src/reframe/moment.h"

namespace fovea::reframe {

// What one pane shows.
struct Viewport {
  cv::Rect2f source;
  cv::Rect2f clear;  // The part of it that no button covers.
  float zoom = 1;    // Over a full-height window.
};

// What a camera is there for. By default it is all that the moment has.
struct Brief {
  std::vector<uint32_t> people;     // It stays with them whatever else happens.
  std::vector<uint32_t> elsewhere;  // Another pane shows them.
  float share_of_the_rest = 1;      // How much all other heads count.

  float WorthOf(const Head& head) const;
};

struct Assessment {
  // The share of the moment's worth that is seen. What is shown smaller, or off centre, counts for less.
  float shown = 0;
  float faults = 0;  // The cost of what is sliced or shown twice.

  float score() const { return shown - faults; }
};

Assessment Assess(const Moment& moment, std::span<const Viewport> panes, const Remit& remit, const Brief& brief = {});

// From 0 to 1: how sure it is that these panes lose or slice nothing that matters, at whatever size they show it.
float ConfidenceIn(const Moment& moment, std::vector<Viewport> panes, const Remit& remit);

// Whether a line has to be shown in a pane of its own: it is a caption, and in none of these.
bool NeedsOwnPane(const Words& line, std::span<const Viewport> panes);

}  // namespace fovea::reframe
