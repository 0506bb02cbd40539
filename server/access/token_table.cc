#include "server/access/token_table.h"

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <openssl/sha.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr size_t kMinTokenLength = 16;
constexpr size_t kMaxCallerNameLength = 64;

absl::StatusOr<Caller> CallerOfLine(const std::vector<std::string>& words) {
  if (words.size() != 3) return InvalidArgument("it must be NAME ROLE TOKEN, with spaces between them");
  const std::string role = absl::AsciiStrToLower(words[1]);
  if (role != "use" && role != "change") return InvalidArgument("its second word must be the role, use or change");
  if (words[0].size() > kMaxCallerNameLength || !std::ranges::all_of(words[0], absl::ascii_isgraph)) {
    return InvalidArgument("the name must be at most {} ASCII characters", kMaxCallerNameLength);
  }
  if (words[2].size() < kMinTokenLength || !std::ranges::all_of(words[2], absl::ascii_isgraph)) {
    return InvalidArgument("the token must be at least {} ASCII characters; `openssl rand -hex 32` makes one",
                           kMinTokenLength);
  }
  return Caller{words[0], role == "use" ? CallerRole::kUse : CallerRole::kChange};
}

}  // namespace

absl::StatusOr<TokenTable> TokenTable::Parse(std::string_view text) {
  TokenTable table;
  int number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix({text.data(), text.size()}, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    std::vector<std::string> words = absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    words.erase(std::ranges::find_if(words, [](const std::string& word) { return word[0] == '#'; }), words.end());
    if (words.empty()) continue;
    absl::StatusOr<Caller> caller = CallerOfLine(words);
    if (caller.ok() && !table.callers_.emplace(DigestOf(words[2]), *caller).second) {
      caller = InvalidArgument("an earlier line has the same token; give each caller its own");
    }
    FOVEA_RETURN_IF_ERROR(WithContext(caller.status(), fmt::format("line {} of the --tokens file", number)));
  }
  return table;
}

bool TokenTable::Includes(const TokenTable& other) const {
  return std::ranges::all_of(other.callers_, [this](const auto& entry) { return callers_.contains(entry.first); });
}

std::optional<Caller> TokenTable::Find(std::string_view token) const {
  const auto found = callers_.find(DigestOf(token));
  return found == callers_.end() ? std::nullopt : std::optional(found->second);
}

TokenTable::Digest TokenTable::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace fovea
