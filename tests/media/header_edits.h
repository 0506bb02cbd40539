// Adding to a file's header what Debian's ffmpeg cannot write.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace fovea {

inline std::string BigEndianBytes(int64_t value, int count) {
  std::string bytes;
  while (count-- > 0) bytes += static_cast<char>(value >> 8 * count);
  return bytes;
}

inline std::string BoxOf(const std::string& type, const std::string& content) {
  return BigEndianBytes(8 + std::ssize(content), 4) + type + content;
}

inline size_t BoxLength(const std::string& bytes, size_t start) {
  size_t length = 0;
  for (const char byte : bytes.substr(start, 4)) length = length << 8 | static_cast<uint8_t>(byte);
  return length;
}

// Replaces the last box of `path` by what `edit` makes of it. The index must come last, so that no sample moves.
inline void EditBox(const std::string& file, std::initializer_list<const char*> path, const auto& edit) {
  std::string bytes = ReadFile(file);
  std::vector<size_t> starts = {bytes.rfind("moov") - 4};
  for (const char* type : path) starts.push_back(bytes.find(type, starts.back() + 8) - 4);
  const size_t length = BoxLength(bytes, starts.back());
  const std::string box = edit(bytes.substr(starts.back(), length));
  bytes.replace(starts.back(), length, box);
  starts.pop_back();
  for (const size_t start : starts) {
    bytes.replace(start, 4, BigEndianBytes(static_cast<int64_t>(BoxLength(bytes, start) + box.size() - length), 4));
  }
  WriteFile(file, bytes);
}

// As EditBox(), for the description of the first track's samples.
inline void EditSampleEntry(const std::string& file, const char* type, const auto& edit) {
  EditBox(file, {"trak", "mdia", "minf", "stbl", "stsd", type}, edit);
}

}  // namespace fovea
