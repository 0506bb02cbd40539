// Putting a picture together from panes, one plane at a time.
#pragma once

#include <vector>

#include "fovea/frame/pane.h"
#include "fovea/frame/picture.h"

namespace fovea {

// Shapes that differ by no more than this factor count as the same.
inline constexpr double kUnseenStretch = 1.02;

// What one frame of the output shows.
struct Composition {
  std::vector<Pane> panes;  // At least one.
  Backdrop backdrop = Backdrop::kBlur;
  // The one pane keeps to the source's grid of colour samples, so that it can be cut out without a copy. It also keeps
  // its shape, between black bars if need be.
  bool is_plain_cut = false;

  static Composition PlainCut(const cv::Rect& window) { return {{{.source = window}}, Backdrop::kBlack, true}; }

  // Where one of the panes lies. It may be empty in a tiny output.
  cv::Rect PlaceOf(const Pane& pane, cv::Size output) const;
};

// How a plane's samples lie among the pixels of its picture.
struct SampleGrid {
  cv::Size2d step = {1, 1};  // In pixels.
  cv::Point2d lead;          // How far each lies before the middle of its pixels, as the colours of video do.
};

// A plane of 8 or 16 bits.
struct SourcePlane {
  cv::Mat samples;
  SampleGrid grid;
  Geometry geometry;  // Of its picture.
  float black = 0, highest = 255;
  float dimming = 0.55F;  // What the backdrop keeps of the distance from black.
};

// Fills a plane of an upright picture of size `output`. `target` has the source's type, and its steps are 1 or 2.
void DrawPanes(const SourcePlane& source, const Composition& shown, cv::Size output, const SampleGrid& grid,
               cv::Mat target);

}  // namespace fovea
