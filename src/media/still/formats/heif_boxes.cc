#include "src/media/still/formats/heif_boxes.h"

#include <cmath>
#include <set>

#include "src/media/still/bytes.h"

namespace fovea {
namespace {

constexpr size_t kVersionAndFlags = 4;

std::string_view HeifBoxNamed(std::string_view bytes, std::string_view name) {
  const std::vector<StillBox> boxes = StillBoxesIn(bytes);
  const auto found = std::ranges::find(boxes, name, &StillBox::name);
  return found == boxes.end() ? "" : found->content;
}

// It follows from the box's version.
size_t ItemIdBytes(std::string_view box) { return BigEndianAt(box, 0, 1) == 0 ? 2 : 4; }

// A place where an item refers to one of the file's properties.
struct HeifAssociation {
  uint32_t item;
  StillBox property;
  std::string_view field;
};

std::vector<HeifAssociation> HeifAssociationsIn(std::string_view item_properties) {
  constexpr size_t kMaxAssociations = 1 << 18;
  const std::vector<StillBox> properties = StillBoxesIn(HeifBoxNamed(item_properties, "ipco"));
  std::vector<HeifAssociation> associations;
  for (const auto& [name, box] : StillBoxesIn(item_properties)) {
    if (name != "ipma") continue;
    const size_t field_bytes = 1 + BigEndianAt(box, 3, 1) % 2;
    for (size_t at = kVersionAndFlags + 4; at < box.size() && associations.size() < kMaxAssociations;) {
      const uint32_t item = BigEndianAt(box, at, ItemIdBytes(box)), count = BigEndianAt(box, at + ItemIdBytes(box), 1);
      at += ItemIdBytes(box) + 1;
      for (uint32_t i = 0; i < count; ++i, at += field_bytes) {
        const size_t number = BigEndianAt(box, at, field_bytes) % (1U << (8 * field_bytes - 1));  // Less a flag.
        if (number < 1 || number > properties.size()) continue;
        associations.push_back({item, properties[number - 1], Slice(box, at, field_bytes)});
      }
    }
  }
  return associations;
}

bool MarksAlpha(const StillBox& property) {
  const std::string_view kind = Slice(property.content, kVersionAndFlags, 64);
  return property.name == "auxC" && (kind.find(":auxid:1") != kind.npos || kind.find(":auxiliary:alpha") != kind.npos);
}

// False if the property is none of them.
bool NoteTransform(const StillBox& property, HeifTransforms& transforms) {
  const int first_byte = static_cast<int>(BigEndianAt(property.content, 0, 1));
  if (property.name == "irot") {
    // After a mirror, a turn goes the other way.
    transforms.anticlockwise_turns = transforms.mirror_mode ? (4 - first_byte % 4) % 4 : first_byte % 4;
  } else if (property.name == "imir") {
    transforms.mirror_mode = first_byte % 2;
  } else if (property.name == "clap") {
    auto& numbers = transforms.aperture.emplace();
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = BigEndianAt(property.content, 4 * i, 4);
  } else {
    return false;
  }
  return true;
}

}  // namespace

void HeifTransforms::ApplyTo(StillHeader& header) const {
  header.orientation = {(4 - anticlockwise_turns + (mirror_mode == 0 ? 2 : 0)) % 4, mirror_mode.has_value()};
  if (!aperture) return;
  const auto fraction = [&](size_t i) {
    return static_cast<int32_t>((*aperture)[2 * i]) / std::max<double>(1, (*aperture)[2 * i + 1]);
  };
  const cv::Size2d whole = header.stored_size, size(std::round(fraction(0)), std::round(fraction(1)));
  const cv::Point2d corner(std::floor(fraction(2) + (whole.width - size.width) / 2),
                           std::floor(fraction(3) + (whole.height - size.height) / 2));
  if (!size.empty()) header.crop = cv::Rect2d(corner, size) & cv::Rect2d({}, whole);
}

HeifLayout SimplifyHeif(std::string& file) {
  const auto fill = [&](std::string_view part, char byte) {
    std::fill_n(file.begin() + (part.data() - file.data()), part.size(), byte);
  };
  const std::string_view meta = Slice(HeifBoxNamed(file, "meta"), kVersionAndFlags);
  const std::string_view primary_box = HeifBoxNamed(meta, "pitm"), references = HeifBoxNamed(meta, "iref");
  const uint32_t primary = BigEndianAt(primary_box, kVersionAndFlags, ItemIdBytes(primary_box));
  const std::vector<HeifAssociation> associations = HeifAssociationsIn(HeifBoxNamed(meta, "iprp"));

  HeifLayout layout;
  std::set<uint32_t> alphas;
  for (const auto& [item, property, field] : associations) {
    if (MarksAlpha(property)) alphas.insert(item);
    if (property.name == "hvcC" && BigEndianAt(property.content, 16, 1) % 4 > 1) layout.is_420 = false;
    if (property.name != "ispe") continue;
    const cv::Size size = ClaimedStillSize(BigEndianAt(property.content, 4, 4), BigEndianAt(property.content, 8, 4));
    if (PixelCount(size) > PixelCount(layout.largest_image)) layout.largest_image = size;
  }
  HeifTransforms of_alpha;
  for (const auto& [item, property, field] : associations) {
    if (item != primary && !alphas.contains(item)) continue;
    if (NoteTransform(property, item == primary ? layout.transforms : of_alpha)) fill(field, 0);  // "No property".
  }
  for (const auto& [kind, items] : StillBoxesIn(Slice(references, kVersionAndFlags))) {
    const uint32_t from = BigEndianAt(items, 0, ItemIdBytes(references));
    if (kind == "dimg" && from == primary) layout.tiled = true;
    if (kind == "cdsc" || kind == "thmb" || (kind == "auxl" && !alphas.contains(from)))
      fill(kind, 'x');  // An unknown kind.
  }
  return layout;
}

}  // namespace fovea
