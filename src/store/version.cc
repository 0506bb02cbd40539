#include "src/store/version.h"

#include <array>

#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "fovea/base/status.h"
#include "src/base/utf8.h"

namespace fovea {
namespace {

constexpr size_t kMaxEntries = 256;
constexpr size_t kMaxScoreNameBytes = 128;
constexpr size_t kMaxSummaryBytes = size_t{64} << 10;

// Valid UTF-8 without control characters. Protobuf refuses a whole reply over one malformed string.
bool IsPlainText(std::string_view text) {
  while (!text.empty()) {
    const char32_t point = TakeUtf8Character(text).value_or(0);
    if ((point < ' ' && point != '\n' && point != '\t') || (point >= 0x7F && point < 0xA0)) return false;
  }
  return true;
}

}  // namespace

absl::Status ModelCard::Validate() const {
  FOVEA_RETURN_IF_ERROR(WithContext(CheckModelName(kind), "the kind"));
  if (members.size() > kMaxEntries || scores.size() > kMaxEntries) {
    return InvalidArgument("the model has {} members and {} scores; the limit is {} of each", members.size(),
                           scores.size(), kMaxEntries);
  }
  for (const VersionId& member : members) FOVEA_RETURN_IF_ERROR(WithContext(CheckModelName(member.name), "a member"));
  if (summary.size() > kMaxSummaryBytes || !IsPlainText(summary)) {
    return InvalidArgument("the training summary must be plain UTF-8 text of at most {} bytes", kMaxSummaryBytes);
  }
  for (const auto& [name, value] : scores) {
    if (!name.empty() && name.size() <= kMaxScoreNameBytes && IsPlainText(name)) continue;
    return InvalidArgument("the name of a score must be plain UTF-8 text of 1 to {} bytes", kMaxScoreNameBytes);
  }
  return absl::OkStatus();
}

std::string Sha256(std::string_view bytes) {
  // Looking the algorithm up takes longer than hashing a version's record.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr, algorithm, nullptr);
  return absl::BytesToHexString({digest.data(), digest.size()});
}

}  // namespace fovea
