#include "server/access/watched_files.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "fovea/base/status.h"
#include "src/base/secret_file.h"

namespace fovea {

WatchedFiles::WatchedFiles(std::vector<File> files) : files_(std::move(files)), contents_(Read()) {
  for (const File& file : files_) {
    std::error_code ignored;
    rereadable_ = rereadable_ && (file.path.empty() || std::filesystem::is_regular_file(file.path, ignored));
  }
}

bool WatchedFiles::Changed() {
  if (!rereadable_) return false;
  const Contents before = std::exchange(last_read_, Read());
  if (last_read_ != before || last_read_ == contents_) return false;
  contents_ = last_read_;
  return true;
}

WatchedFiles::Contents WatchedFiles::Read() const {
  std::vector<std::string> contents;
  for (const File& file : files_) {
    FOVEA_ASSIGN_OR_RETURN(contents.emplace_back(), ReadSecretFile(file.path, file.flag));
  }
  return contents;
}

WriteWatch::WriteWatch(std::filesystem::path file)
    : file_(std::move(file)), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  Poll();
}

WriteWatch::~WriteWatch() { close(events_); }

void WriteWatch::Poll() {
  constexpr uint32_t kWrites = IN_MODIFY | IN_CLOSE_WRITE;
  folder_watch_ =
      inotify_add_watch(events_, file_.has_parent_path() ? file_.parent_path().c_str() : ".", kWrites | IN_MOVED_TO);
  // A watch stands for an inode, so another number means another file.
  if (const int old = std::exchange(file_watch_, inotify_add_watch(events_, file_.c_str(), kWrites));
      old != file_watch_) {
    inotify_rm_watch(events_, old);
    written_in_place_ = writer_has_it_open_ = false;
  }
  alignas(inotify_event) std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(events_, buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      const auto& event = *reinterpret_cast<const inotify_event*>(next);
      next += sizeof event + event.len;
      const bool named = event.wd == folder_watch_ && event.len > 0 && file_.filename() == event.name;
      if ((!named && event.wd != file_watch_) || (event.mask & (kWrites | IN_MOVED_TO)) == 0) continue;
      writer_has_it_open_ = (event.mask & IN_MODIFY) != 0;
      if ((event.mask & IN_CLOSE_WRITE) == 0) written_in_place_ = writer_has_it_open_;
    }
  }
}

}  // namespace fovea
