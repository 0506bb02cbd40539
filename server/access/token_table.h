#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>

#include <absl/status/statusor.h>

#include "server/access/caller.h"

namespace fovea {

// The callers that bearer tokens stand for.
class TokenTable {
 public:
  // Lines of NAME ROLE TOKEN. Errors give a line's number, and never quote it.
  static absl::StatusOr<TokenTable> Parse(std::string_view text);

  bool empty() const { return callers_.empty(); }
  bool Includes(const TokenTable& other) const;  // Every token of it, whoever it now stands for.
  std::optional<Caller> Find(std::string_view token) const;

 private:
  // Only digests are compared, so the time that a look-up takes says nothing about a token.
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view token);

  std::map<Digest, Caller> callers_;
};

}  // namespace fovea
