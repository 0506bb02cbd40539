#include "src/reframe/text_roles.h"

#include <algorithm>
#include <cmath>

namespace fovea::reframe {
namespace {

constexpr float kMostDrift = 0.02F;

// A line in shares of the picture.
struct PlacedLine {
  cv::Rect2f box;
  bool is_overlay;  // It stands still and stands out.
  bool scrolls;

  float x() const { return box.x + box.width / 2; }
  float y() const { return box.y + box.height / 2; }
  bool is_centred() const { return std::abs(x() - 0.5F) < 0.06F; }
  bool is_in_band() const { return y() > 0.7F || y() < 0.15F; }
  bool is_in_corner() const {
    const float reach = std::min(box.br().x, 1 - box.x);
    return y() < 0.2F ? reach < 0.36F : y() > 0.8F && reach < 0.3F;
  }
};

// A ticker fills its row from edge to edge, often in pieces.
bool IsTicker(const PlacedLine& line, const std::vector<PlacedLine>& all) {
  cv::Rect2f row = line.box;
  for (const PlacedLine& other : all) {
    if (std::abs(other.y() - line.y()) < line.box.height / 2) row |= other.box;
  }
  const bool is_outermost = line.y() > 0.85F || line.y() < 0.1F;
  return is_outermost && (line.scrolls || (row.width > 0.75F && line.box.width < 0.6F * row.width) ||
                          line.box.x < 0.01F || line.box.br().x > 0.99F);
}

// Off the centre, only a wide line or a name at the bottom is one. A game's chat and labels are smaller.
bool IsCaption(const PlacedLine& line) {
  if (line.y() > 0.5F && std::abs(line.x() - 0.5F) < 0.015F) return true;
  const bool is_large = line.box.height > 0.04F;
  return line.box.width > (line.is_centred() ? 0.12F : !is_large ? 0.45F : line.y() > 0.5F ? 0.2F : 0.4F);
}

// Text on a plain ground, or much of it.
bool IsPage(const std::vector<PlacedLine>& lines, float plainness) {
  float ink = 0;
  int in_body = 0;
  for (const PlacedLine& line : lines) {
    if (line.is_in_corner() || line.y() > 0.8F) continue;
    ink += line.box.area();
    ++in_body;
  }
  return (plainness > 0.4F && ink > 0.01F) || (plainness > 0.15F && in_body >= 5 && ink > 0.04F) ||
         (in_body >= 4 && ink > 0.1F);
}

}  // namespace

void AssignTextRoles(CropScene& scene) {
  const cv::Size2f picture = scene.display_size;
  std::vector<PlacedLine> lines;
  for (const SceneLine& line : scene.lines) {
    const auto [x, y, width, height] = std::tuple(line.box.x, line.box.y, line.box.width, line.box.height);
    lines.push_back({{x / picture.width, y / picture.height, width / picture.width, height / picture.height},
                     line.drift < kMostDrift && line.contrast > 0.3F,
                     line.drift >= kMostDrift});
  }
  const bool is_page = IsPage(lines, scene.plainness);
  const auto role = [&](const PlacedLine& line) {
    if (line.is_in_corner() && !is_page) return TextRole::kLogo;
    if (is_page) return TextRole::kSlide;
    if (IsTicker(line, lines)) return TextRole::kTicker;
    if (!line.is_overlay) return TextRole::kSign;
    if (line.is_in_band()) return IsCaption(line) ? TextRole::kCaption : TextRole::kSign;
    const float least_width = line.is_centred() ? 0.2F : line.box.height > 0.06F ? 0.26F : 0.36F;
    const bool is_large = line.box.height > 0.035F && line.box.width > least_width;
    return is_large ? TextRole::kTitle : TextRole::kSign;
  };
  for (size_t i = 0; i < lines.size(); ++i) scene.lines[i].role = role(lines[i]);
}

}  // namespace fovea::reframe
