#include "src/media/net/input_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>
#include <regex>

#include <absl/strings/str_replace.h>

#include "fovea/media/reader.h"

namespace fovea {
namespace {

constexpr size_t kLongestShownPart = 200;

bool Matches(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern, std::regex::icase));
}

// Random letters change their case more often than words do.
bool HasRandomCase(const std::string& name) {
  return std::regex_search(name, std::regex("([A-Z][a-z][A-Z].*){3}|([a-z][A-Z]{1,3}[a-z]?[^a-z.].*){2}"));
}

// Such as "IMG_0042.mp4", but not a token with that extension.
bool IsPlainFileName(const std::string& name) {
  constexpr const char* kFileName =
      R"(^[^=&;:]+\.(mp4|m4v|mov|mkv|webm|avi|mpe?g|m2?ts|ts|mxf|ogv|wmv|3gp|y4m|gif|jpe?g|a?png|webp|avif|hei[cf]|jxl|tiff?|bmp)$)";
  constexpr const char* kToken =
      R"([a-z]\d+[a-z]+\d+[a-z]|\d[a-z]+\d+[a-z]+\d|[\da-f]{16}|[a-z\d]{24}|[\da-f]{4}(-[\da-f]{4}){3})";
  return Matches(name, kFileName) && !Matches(name, kToken) && !HasRandomCase(name) &&
         !Matches(name, "passw|pwd|token|secret|api.?key");
}

// Such as "front-door", "101" or "stream2.m3u8". A stream's key often stands in the same place, so little passes.
bool IsPlainStreamName(const std::string& name) {
  const std::string word =
      R"(((cam|camera|ch|channel|live|main|sub|stream|video|media|profile|track|av|h)\d{1,3}|h26[45]Preview|\d{1,4}p?|[A-Z]?[a-z]{1,10}(Main|Sub)?))";
  const std::regex words(word + "([-_.]" + word + R"(){0,2}(\.m3u8)?)");
  return std::regex_match(name, words) && !Matches(name, "pass|pwd|token|secret|key|auth");
}

// Any folder of a path can be a password or a token, so only its last part may show.
std::string ShownPath(const std::string& scheme, const std::string& path) {
  if (path.size() <= 1) return path;
  const size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  // RTMP's last part is the stream's key. After an "=" it may be the rest of a password with a slash in it.
  const bool shown = name.size() <= kLongestShownPart && !Matches(scheme, "rtmp") &&
                     (IsPlainFileName(name) || (path.find('=') == std::string::npos && IsPlainStreamName(name)));
  if (!shown) return "/...";
  return (slash == 0 ? "/" : "/.../") + name;
}

// `scheme` includes its slashes.
std::string ShownUrl(const std::string& scheme, const std::string& rest) {
  const size_t query = std::min(rest.find_first_of("?#"), rest.size());

  // People write passwords with a bare "/", "?" or "@", before the host or in the path. Then no part is safe.
  const size_t path = std::min(rest.find('/'), query);
  const size_t at = rest.rfind('@');
  if (at != std::string::npos && at > path) return scheme + "...";
  const size_t host_start = at == std::string::npos ? 0 : at + 1;
  const std::string host = rest.substr(host_start, path - host_start);
  if (host.size() > kLongestShownPart || !Matches(host, R"(^(\[[\da-f:.]+\]|[\w.-]*)(:\d{1,5})?$)"))
    return scheme + "...";
  return scheme + host + ShownPath(scheme, rest.substr(path, query - path));
}

// Where the scheme ends, also in a URL that is mistyped or has none, since that has the same secrets.
std::optional<size_t> EndOfScheme(const std::string& input) {
  const size_t slash = input.find('/');
  if (slash != std::string::npos && slash > 0 && input[slash - 1] == ':') {
    return std::min(input.find_first_not_of('/', slash), input.size());
  }
  if (input.find(':') == std::string::npos) return std::nullopt;
  static const std::regex kAuthority(R"(^(\w{1,9}//)?([^/:]{1,99}:[^/]{0,99}@|[\w.-]{1,99}:\d{3,5}/))");
  std::smatch match;
  return std::regex_search(input, match, kAuthority) ? std::optional<size_t>(match.length(1)) : std::nullopt;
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
  const std::optional<size_t> start = EndOfScheme(input);
  if (std::error_code ignored; !start || std::filesystem::exists(input, ignored)) return input;
  return ShownUrl(input.substr(0, *start), input.substr(*start));
}

SecretFilter::SecretFilter(std::span<char* const> arguments) {
  for (std::string argument : arguments) {
    // A message quotes only the value of --flag=URL or NAME=URL.
    const size_t equals = argument.rfind('=', argument.find_first_of(":/"));
    if (equals != std::string::npos) argument.erase(0, equals + 1);
    if (argument == "-" || argument.starts_with("unix:")) continue;
    if (std::string shown = DisplayName(argument); shown != argument) shown_names_.emplace(argument, std::move(shown));
  }
}

std::string SecretFilter::Hide(std::string_view message) const {
  return absl::StrReplaceAll(std::string(message), shown_names_);
}

}  // namespace fovea
