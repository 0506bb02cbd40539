#include "src/store/record.h"

#include <bit>

namespace fovea::store {
namespace {

constexpr size_t kChecksumLength = 64;

void AppendText(std::string_view text, std::string& bytes) {
  AppendNumber(std::ssize(text), bytes);
  bytes += text;
}

void AppendId(const VersionId& id, std::string& bytes) {
  AppendText(id.name, bytes);
  AppendNumber(id.number, bytes);
}

VersionId ReadId(FieldReader& fields) { return {.name = std::string(fields.Text()), .number = fields.Number()}; }

}  // namespace

void AppendNumber(int64_t number, std::string& bytes) {
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(number >> shift);
}

std::string_view FieldReader::Bytes(int64_t count) {
  failed_ = failed_ || count < 0 || count > std::ssize(rest_);
  if (failed_) return {};
  const std::string_view bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

int64_t FieldReader::Number() {
  const std::string_view bytes = Bytes(8);
  uint64_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) number |= uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  return static_cast<int64_t>(number);
}

std::string EncodeRecord(const Version& version) {
  std::string bytes;
  AppendId(version.id, bytes);
  AppendNumber(version.parent, bytes);
  AppendNumber(version.created.time_since_epoch().count(), bytes);
  AppendNumber(version.payload_bytes, bytes);
  AppendText(version.payload_sha256, bytes);

  const ModelCard& card = version.card;
  AppendText(card.kind, bytes);
  AppendText(card.summary, bytes);
  AppendNumber(std::ssize(card.members), bytes);
  for (const VersionId& member : card.members) AppendId(member, bytes);
  AppendNumber(std::ssize(card.scores), bytes);
  for (const auto& [name, value] : card.scores) {
    AppendText(name, bytes);
    AppendNumber(std::bit_cast<int64_t>(value), bytes);
  }
  return bytes + Sha256(bytes);
}

std::optional<Version> DecodeRecord(std::string_view record) {
  if (record.size() < kChecksumLength) return std::nullopt;
  const std::string_view body = record.substr(0, record.size() - kChecksumLength);
  if (!record.ends_with(Sha256(body))) return std::nullopt;

  FieldReader fields(body);
  Version version;
  version.id = ReadId(fields);
  version.parent = fields.Number();
  version.created = WallTime(std::chrono::microseconds(fields.Number()));
  version.payload_bytes = fields.Number();
  version.payload_sha256 = fields.Text();

  ModelCard& card = version.card;
  card.kind = fields.Text();
  card.summary = fields.Text();
  for (int64_t left = fields.Number(); left > 0 && !fields.failed(); --left) card.members.push_back(ReadId(fields));
  for (int64_t left = fields.Number(); left > 0 && !fields.failed(); --left) {
    const std::string name(fields.Text());
    card.scores[name] = std::bit_cast<double>(fields.Number());
  }
  if (!fields.at_end()) return std::nullopt;
  return version;
}

}  // namespace fovea::store
