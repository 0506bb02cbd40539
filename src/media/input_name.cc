#include "src/media/input_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <regex>

#include "fovea/media/reader.h"

namespace fovea {
namespace {

constexpr size_t kLongestShownPart = 200;

bool Holds(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern, std::regex::icase));
}

// Such as "IMG_0042.mp4", but not a token with that extension.
bool IsPlainFileName(const std::string& name) {
  constexpr const char* kFileName =
      R"(^[^=&;:]+\.(mp4|m4v|mov|mkv|webm|avi|mpe?g|m2?ts|ts|mxf|ogv|wmv|3gp|y4m|gif|jpe?g|a?png|webp|avif|hei[cf]|jxl|tiff?|bmp)$)";
  constexpr const char* kToken =
      R"([a-z]\d+[a-z]+\d+[a-z]|\d[a-z]+\d+[a-z]+\d|[\da-f]{16}|[a-z\d]{24}|[\da-f]{4}(-[\da-f]{4}){3})";
  return Holds(name, kFileName) && !Holds(name, kToken) && !Holds(name, "passw|pwd|token|secret|api.?key");
}

// Such as "front-door", "101" or "stream2.m3u8". A stream's key often stands in the same place, so little passes.
bool IsPlainStreamName(const std::string& name) {
  const std::string word =
      R"(((cam|camera|ch|channel|live|main|sub|stream|video|media|profile|track|av|h)\d{1,3}|h26[45]Preview|\d{1,4}p?|[A-Z]?[a-z]{1,10}(Main|Sub)?))";
  const std::regex words(word + "([-_.]" + word + R"(){0,2}(\.m3u8)?)");
  return std::regex_match(name, words) && !Holds(name, "pass|pwd|token|secret|key|auth");
}

// Any folder of a path can be a password or a token, so only its last part may show.
std::string ShownPath(const std::string& scheme, const std::string& path) {
  if (path.size() <= 1) return path;
  const size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  // RTMP's last part is the stream's key. After an "=" it may be the rest of a password with a slash in it.
  const bool shown = name.size() <= kLongestShownPart && !Holds(scheme, "rtmp") &&
                     (IsPlainFileName(name) || (path.find('=') == std::string::npos && IsPlainStreamName(name)));
  if (!shown) return "/...";
  return (slash == 0 ? "/" : "/.../") + name;
}

}  // namespace

InputKind KindOf(const std::string& input) {
  std::error_code ignored;
  const std::filesystem::file_status file = std::filesystem::status(input, ignored);
  if (is_character_file(file)) return InputKind::kCamera;
  const auto scheme_end = std::ranges::find_if_not(input, [](unsigned char c) { return std::isalnum(c) != 0; });
  const bool has_scheme = scheme_end != input.begin() && std::string_view(scheme_end, input.end()).starts_with("://");
  return has_scheme && !exists(file) ? InputKind::kUrl : InputKind::kLocal;
}

std::string DisplayName(const std::string& input) {
  if (input == "-") return "standard input";
  // A URL that is mistyped has the same secrets.
  const size_t colon = input.find(":/");
  if (std::error_code ignored;
      colon == std::string::npos || input.find('/') < colon || std::filesystem::exists(input, ignored)) {
    return input;
  }
  const size_t start = std::min(input.find_first_not_of('/', colon + 1), input.size());
  const std::string scheme = input.substr(0, start);
  const size_t query = std::min(input.find_first_of("?#", start), input.size());

  // People write passwords with a bare "/", "?" or "@", before the host or in the path. Then no part is safe.
  const size_t path = std::min(input.find('/', start), query);
  const size_t at = input.rfind('@');
  if (at != std::string::npos && at > path) return scheme + "...";
  const size_t host_start = at == std::string::npos ? start : std::max(start, at + 1);
  const std::string host = input.substr(host_start, path - host_start);
  if (host.size() > kLongestShownPart || !Holds(host, R"(^(\[[\da-f:.]+\]|[\w.-]*)(:\d{1,5})?$)"))
    return scheme + "...";
  return scheme + host + ShownPath(scheme, input.substr(path, query - path));
}

}  // namespace fovea
