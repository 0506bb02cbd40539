#include "src/store/names.h"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr size_t kMaxNameLength = 64;

bool IsName(std::string_view text) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-'; };
  return !text.empty() && text.size() <= kMaxNameLength && absl::ascii_isalnum(text.front()) &&
         std::ranges::all_of(text, is_allowed);
}

// Short and printable, whatever was sent.
std::string Printable(std::string_view text) {
  return absl::CHexEscape({text.data(), std::min<size_t>(text.size(), 80)});
}

}  // namespace

absl::Status CheckModelName(std::string_view name) {
  if (IsName(name)) return absl::OkStatus();
  return InvalidArgument(
      "'{}' cannot name a model; use 1 to {} letters, digits, '.', '_' and '-', and start with a letter or a digit",
      Printable(name), kMaxNameLength);
}

absl::Status CheckAlias(std::string_view alias) {
  if (IsName(alias) && absl::ascii_isalpha(alias.front())) return absl::OkStatus();
  return InvalidArgument(
      "'{}' cannot be an alias; use 1 to {} letters, digits, '.', '_' and '-', and start with a letter",
      Printable(alias), kMaxNameLength);
}

std::string VersionId::ToString() const { return fmt::format("{}@{}", name, number); }

absl::StatusOr<ModelReference> ModelReference::Parse(std::string_view text) {
  const size_t at = text.find('@');
  ModelReference reference{.name = std::string(text.substr(0, at))};
  FOVEA_RETURN_IF_ERROR(CheckModelName(reference.name));
  if (at == std::string_view::npos) return reference;

  const std::string_view rest = text.substr(at + 1);
  if (CheckAlias(rest).ok()) {
    reference.alias = rest;
    return reference;
  }
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), reference.number);
  if (error == std::errc() && end == rest.end() && reference.number > 0) return reference;
  return InvalidArgument("'{}' names no version; after the '@' put a number from 1, or an alias", Printable(text));
}

}  // namespace fovea
