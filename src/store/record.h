// A Version as bytes, in the database and in exports alike. Changing the layout makes a new format of both.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/store/version.h"

namespace fovea::store {

// Little-endian, in 8 bytes.
void AppendNumber(int64_t number, std::string& bytes);

// Reads fields from the front of some bytes. Once one is truncated, all are empty and failed() is true.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(int64_t count);
  int64_t Number();
  std::string_view Text() { return Bytes(Number()); }

  bool failed() const { return failed_; }
  bool at_end() const { return !failed_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

// The record ends with its own checksum.
std::string EncodeRecord(const Version& version);

// Nothing if the record is damaged.
std::optional<Version> DecodeRecord(std::string_view record);

}  // namespace fovea::store
