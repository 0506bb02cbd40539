#include <algorithm>
#include <array>
#include <regex>
#include <string>

#include "src/media/tags/source_tags.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace fovea {
namespace {

// Every repetition in these patterns is bounded, since std::regex recurses on each.
bool TellsPlaceOrDevice(std::string_view text) {
  static const std::regex kPattern(
      // Two angles: "48.858, 2.294", "48,8584N 2,2945E", "+48.85+002.29/". Round thousands do not count.
      R"(\d(\.(?!\d00\D)|,\d)\d{3,15}\W{0,4}[nsew]?\W{1,5}[nsew]?\d{1,5}[.,]\d{3})"
      R"(|\d[.,]\d{4,15}\D{1,24}\d{1,3}[.,]\d{4})"
      R"(|[+-]\d{2,6}(\.\d{1,15})?[+-]\d{3,7}[./+-])"
      // One angle with its name or its hemisphere: "[latitude: 48.85]", "GPS(2.29,", "N48.858", "48.858 N".
      R"(|(\b|_|gps)(gps|home(?= ?[:=(])|lat|latitude|lon|lng|longt?itude)["' ]{0,2}[:=( ]\W{0,3}[nsew]?\d{1,5}[.,]\d\d)"
      R"(|\b[ns]:? ?\d{1,4}[.,]\d{3,15}\W{1,5}[ew]|\d[.,]\d{2,15}\W{0,3}[ns]\W{1,3}\d{1,5}[.,]\d\d)"
      // Degrees and minutes: "N48 51.504 E2 17.670", "48 51 30 N, 2 17 40 E", "48°51'".
      R"(|\b[ns]:? ?\d\d?\W{1,3}\d\d?\W[\d\W]{0,14}[ew]:? ?\d|\d \d\d?[ .][\d.]{1,8} ?[ns]\W{1,3}\d{1,3} \d)"
      R"(|\d ?(°|º|deg) ?\d{1,2}([.,]\d{1,9})? ?('|′|’))"
      // A receiver's sentence (NMEA), also in the cipher of some dash cameras, and a link to a map.
      R"(|g[pnla](rmc|gga|gll),|\*[0-9a-f]{2}~|\bgeo:[-\d])"
      // "Serial number: C3441", "S/N 12345", "CameraSN=1ZNB7".
      R"(|(serial|\bs/?n|(camera|device|body|lens)[ _]?(sn|id)|imei)[ _]?(number|num|no|nr)?\W{1,4}[a-z-]{0,8}\d[\w-]{3})"
      R"(|\bsn\d{5})",
      std::regex::icase | std::regex::nosubs);
  const bool has_digit =
      text.find_first_of("0123456789~") != std::string_view::npos;  // Most text then skips the search.
  return has_digit && std::regex_search(text.begin(), text.end(), kPattern);
}

// What may follow the text of a sample (3GPP TS 26.245).
bool IsStyles(std::string_view boxes) {
  constexpr std::array<std::string_view, 10> kKinds = {"styl", "hlit", "hclr", "krok", "dlay",
                                                       "href", "tbox", "blnk", "twrp", "encd"};
  while (boxes.size() >= 8) {
    const size_t size = AV_RB32(boxes.data());
    if (size < 8 || size > boxes.size() || std::ranges::count(kKinds, boxes.substr(4, 4)) == 0) break;
    boxes.remove_prefix(size);
  }
  return boxes.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

bool IsPrivateTitle(std::string_view title) {
  static const std::regex kPattern(
      R"(\d{9}|(owner|author|artist|photographer|creator) ?[:=]|(owned|shot|filmed|recorded) by |property of )"
      R"(|('|’)s (i?phone|ipad|mac|cam|gopro|drone|pixel|galaxy)|://)"
      // A serial number without its name: a long word in which letters and digits alternate.
      R"(|\b(?=[a-z\d]{10,40}\b)([a-z]{0,40}\d{1,40}[a-z]){2})"
      R"(|©|copyright|\w@[\w-]{1,63}\.[a-z]{2}|[/\\](home|users)[/\\])",
      std::regex::icase | std::regex::nosubs);
  return TellsPlaceOrDevice(title) || std::regex_search(title.begin(), title.end(), kPattern);
}

bool IsPrivateCue(std::string_view sample) {
  if (sample.size() < 2) return false;
  const size_t length = AV_RB16(sample.data());
  if (length > sample.size() - 2 || !IsStyles(sample.substr(2 + length))) return true;
  std::string text(sample.substr(2, length));
  if (text.starts_with("\xFE\xFF") || text.starts_with("\xFF\xFE")) {  // UTF-16, of which ASCII's digits count.
    std::erase(text, '\0');
    return TellsPlaceOrDevice(text);
  }
  text.erase(text.find_last_not_of('\0') + 1);
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t'; };
  return std::ranges::any_of(text, is_control) || TellsPlaceOrDevice(text);
}

}  // namespace fovea
