#include "src/table/unit.h"

#include <numbers>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "src/table/csv/header.h"

namespace fovea {
namespace {

// As NameKey() gives them. Pro Lab joins the name of a coordinate system to its unit.
constexpr std::pair<const char*, Unit> kUnitSpellings[] = {
    {"min minutes", {Quantity::kTime, 6e7}},
    {"s sec secs second seconds", {Quantity::kTime, 1e6}},
    {"ms msec millis millisecond milliseconds", {Quantity::kTime, 1e3}},
    {"us \u00B5s \u03BCs usec microsecond microseconds", {Quantity::kTime, 1}},
    {"ns nsec nanosecond nanoseconds", {Quantity::kTime, 1e-3}},
    {"frame frames", {Quantity::kFrames}},
    {"px pix pixel pixels dacspx adcspx mcspx rcspx", {Quantity::kPixels}},
    {"norm normalized normalised fraction fractions mcsnorm", {Quantity::kFraction, 1}},
    {"percent pct", {Quantity::kFraction, 0.01}},
    {"m metre metres meter meters", {Quantity::kLength, 1}},
    {"cm centimetres centimeters", {Quantity::kLength, 0.01}},
    {"mm millimetres millimeters dacsmm adcsmm", {Quantity::kLength, 0.001}},
    {"ft feet", {Quantity::kLength, 0.3048}},
    {"in inch inches", {Quantity::kLength, 0.0254}},
    {"deg degree degrees \u00B0 dva", {Quantity::kAngle, 1}},
    {"rad radian radians", {Quantity::kAngle, 180 / std::numbers::pi}}};

// Empty if the name is a single word.
std::string_view LastWordOf(std::string_view name) {
  if (const size_t gap = name.find_last_of(" _-./[("); gap != std::string_view::npos) return name.substr(gap);
  for (size_t at = name.size(); at-- > 1;) {
    if (absl::ascii_islower(name[at - 1]) && absl::ascii_isupper(name[at])) return name.substr(at);
  }
  return {};
}

Unit UnitOfWord(std::string_view word) {
  const std::string key = NameKey(word);
  if (key.empty() && word.find('%') != std::string_view::npos) return UnitOfWord("percent");
  for (const auto& [spellings, unit] : kUnitSpellings) {
    for (const absl::string_view spelling : absl::StrSplit(spellings, ' ')) {
      if (spelling == key) return unit;
    }
  }
  return {};
}

bool EndsInBracket(std::string_view text) { return text.ends_with(']') || text.ends_with(')'); }

}  // namespace

Unit UnitNamed(std::string_view cell) {
  const Unit unit = UnitOfWord(cell);
  const bool is_phrase = EndsInBracket(cell) || cell.starts_with("in ");
  return unit.quantity == Quantity::kUnstated && is_phrase ? UnitOfWord(LastWordOf(cell)) : unit;
}

Unit UnitInName(std::string_view name) {
  const std::string key = NameKey(LastWordOf(name));
  // Outside brackets these are words of the name: "x_min", "start frame", "x_in".
  const bool plain_word = key == "min" || key == "in" || key == "second" || key == "frame";
  return plain_word && !EndsInBracket(name) ? Unit() : UnitOfWord(LastWordOf(name));
}

}  // namespace fovea
