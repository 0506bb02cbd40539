#pragma once

#include <filesystem>

namespace fovea {

// Uses inotify to tell whether a file may be half written. Not thread-safe.
class WriteWatch {
 public:
  explicit WriteWatch(std::filesystem::path file);
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;
  ~WriteWatch();

  // Reads the events since the last poll.
  void Poll();

  // Whether the last change was made in the file itself, and not by putting another in its place.
  bool written_in_place() const { return written_in_place_; }

  // Whether whoever wrote to it last has yet to close it.
  bool writer_has_it_open() const { return writer_has_it_open_; }

 private:
  const std::filesystem::path file_;
  const int events_;
  int folder_watch_ = -1;  // Sees a new file from its first byte.
  int file_watch_ = -1;    // Sees writes that come by another path, as to a file that is mounted into a container.
  bool written_in_place_ = false;
  bool writer_has_it_open_ = false;
};

}  // namespace fovea
