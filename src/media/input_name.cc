#include "src/media/input_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "fovea/media/reader.h"

namespace fovea {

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
  if (KindOf(input) != InputKind::kUrl) return input;
  // People write passwords with bare slashes and question marks, so everything up to the last "@" goes.
  const size_t after_scheme = input.find("://") + 3;
  const size_t at = input.rfind('@');
  const size_t host = at == std::string::npos ? after_scheme : at + 1;
  const size_t query = std::min(input.find_first_of("?#"), input.size());
  return input.substr(0, after_scheme) + (host <= query ? input.substr(host, query - host) : "...");
}

}  // namespace fovea
