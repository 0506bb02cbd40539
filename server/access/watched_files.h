// Noticing that the access files have changed, without loading one that is half written.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea {

// Small files of secrets that belong together, and that may be replaced at any time. Not thread-safe.
class WatchedFiles {
 public:
  struct File {
    std::string flag;  // Messages name this and not the path, which may be a secret given by mistake.
    std::string path;  // If it is empty, so is the content.
  };
  using Contents = absl::StatusOr<std::vector<std::string>>;

  explicit WatchedFiles(std::vector<File> files);

  const Contents& contents() const { return contents_; }

  // Reads the files again. A change counts once two reads in a row agree, so that a half-written file does not.
  bool Changed();

  // The next content that settles counts as a change, even if it is the same.
  void ReportAgain() { contents_ = last_read_ = Contents(); }

 private:
  Contents Read() const;

  std::vector<File> files_;
  Contents contents_;
  Contents last_read_;
  bool rereadable_ = true;  // A pipe is not.
};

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
