#include "client/cli/results/result_index.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "src/render/fingerprint.h"
#include "src/store/version.h"

namespace fovea {
namespace {

constexpr std::array<std::string_view, 3> kResultKindNames = {"whole", "partial", "recording"};

// Each lock is one byte of the index, far past its end, since some file systems keep readers from locked bytes.
constexpr int64_t kAppendLockByte = int64_t{1} << 40;

int64_t LockByteOf(const std::string& stem) {
  return kAppendLockByte + 1 + std::stoll(ShortHash(absl::AsciiStrToLower(stem)).substr(0, 12), nullptr, 16);
}

int SetByteLock(int descriptor, int command, int16_t type, int64_t byte) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return fcntl(descriptor, command, &range);
}

// Empty for all but a plain file. One that people edit is read whole, since a changed digit keeps its size and ends.
std::string FingerprintOf(const std::filesystem::path& path) {
  constexpr int64_t kEndBytes = 4096, kEditedEndBytes = 256 * kMebibyte;
  if (std::error_code absent; is_symlink(path, absent)) return "";
  const std::filesystem::path extension = path.extension();
  const bool is_edited = extension == ".json" || extension == ".otio" || extension == ".mlt";
  return FileFingerprint(path, is_edited ? kEditedEndBytes : kEndBytes);
}

std::string IndexLine(const ResultRecord& record) {
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", absl::CEscape(record.stem), absl::CEscape(record.suffix),
                     record.source_hash, record.shape_hash, kResultKindNames[static_cast<int>(record.kind)],
                     record.fingerprint);
}

std::optional<ResultRecord> ParseIndexLine(const std::string& line) {
  const std::vector<std::string> fields = absl::StrSplit(line, '\t');
  if (fields.size() != 6 || fields[5].empty()) return std::nullopt;
  const auto kind = std::ranges::find(kResultKindNames, fields[4]);
  if (kind == kResultKindNames.end()) return std::nullopt;
  ResultRecord record = {.source_hash = fields[2],
                         .shape_hash = fields[3],
                         .kind = static_cast<ResultKind>(kind - kResultKindNames.begin()),
                         .fingerprint = fields[5]};
  if (!absl::CUnescape(fields[0], &record.stem) || !absl::CUnescape(fields[1], &record.suffix)) return std::nullopt;
  if ((record.stem + record.suffix).find('/') != std::string::npos) return std::nullopt;
  return record;
}

int OpenIndexForWriting(const std::filesystem::path& path) {
  constexpr int kFlags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  const int created = open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0666);
  if (created < 0) return errno == EEXIST ? open(path.c_str(), kFlags) : created;
  // Whoever may write results there must be able to record them.
  if (struct stat folder = {}; stat(path.parent_path().c_str(), &folder) == 0) fchmod(created, folder.st_mode & 0666);
  return created;
}

}  // namespace

std::string ShortHash(std::string_view bytes) { return Sha256(bytes).substr(0, 32); }

StemLock::~StemLock() { close(descriptor_); }

ResultIndex::ResultIndex(std::filesystem::path folder)
    : folder_(folder.empty() ? "." : std::move(folder)), path_(folder_ / kResultIndexName) {
  ReadNewLines();
}

void ResultIndex::ReadNewLines() {
  std::error_code missing;
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path_, missing));
  if (missing || size == bytes_read_) return;
  if (size < bytes_read_) bytes_read_ = 0;  // It was removed, and has begun anew.
  std::ifstream file(path_, std::ios::binary);
  file.seekg(bytes_read_);
  // A line without its end is still being written.
  for (std::string line; std::getline(file, line) && !file.eof(); bytes_read_ += std::ssize(line) + 1) {
    std::optional<ResultRecord> record = ParseIndexLine(line);
    if (!record) continue;
    std::vector<std::string>& stems = stems_[record->source_hash];
    if (record->kind != ResultKind::kRecording && std::ranges::count(stems, record->stem) == 0) {
      stems.push_back(record->stem);
    }
    std::vector<ResultRecord>& records = records_[absl::AsciiStrToLower(record->stem)];
    std::erase_if(records,
                  [&](const ResultRecord& old) { return old.stem == record->stem && old.suffix == record->suffix; });
    records.push_back(*std::move(record));
  }
}

std::vector<ResultRecord> ResultIndex::RecordsOf(const std::string& stem) const {
  const auto found = records_.find(absl::AsciiStrToLower(stem));
  if (found == records_.end()) return {};
  std::vector<ResultRecord> records = found->second;
  std::erase_if(records, [&](const ResultRecord& record) {
    return FingerprintOf(folder_ / (record.stem + record.suffix)) != record.fingerprint;
  });
  return records;
}

bool ResultIndex::Holds(const std::string& name) const {
  for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    if (std::ranges::count(RecordsOf(name.substr(0, dot)), name.substr(dot), &ResultRecord::suffix) > 0) return true;
  }
  return false;
}

std::vector<std::string> ResultIndex::StemsOf(const std::string& source_hash) const {
  const auto found = stems_.find(source_hash);
  return found == stems_.end() ? std::vector<std::string>() : found->second;
}

absl::StatusOr<std::unique_ptr<StemLock>> ResultIndex::TryLock(const std::string& stem) {
  const int descriptor = OpenIndexForWriting(path_);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot write " + path_.string());
  auto lock = std::make_unique<StemLock>(descriptor);
  // Any other error means that the file system has no locks, which harms only commands that run at once.
  if (SetByteLock(descriptor, F_OFD_SETLK, F_WRLCK, LockByteOf(stem)) != 0 && (errno == EAGAIN || errno == EACCES)) {
    return nullptr;
  }
  ReadNewLines();
  return lock;
}

absl::Status ResultIndex::Add(ResultRecord record, const StemLock& lock) {
  record.fingerprint = FingerprintOf(folder_ / (record.stem + record.suffix));
  if (std::ranges::count(records_[absl::AsciiStrToLower(record.stem)], record) > 0) return absl::OkStatus();
  const std::string line = IndexLine(record);
  SetByteLock(lock.descriptor_, F_OFD_SETLKW, F_WRLCK, kAppendLockByte);  // Appending is not atomic on NFS.
  const absl::Cleanup unlock = [&] { SetByteLock(lock.descriptor_, F_OFD_SETLK, F_UNLCK, kAppendLockByte); };
  const ssize_t written = write(lock.descriptor_, line.data(), line.size());
  if (written == std::ssize(line)) return absl::OkStatus();
  return absl::ErrnoToStatus(written < 0 ? errno : ENOSPC, "cannot write " + path_.string());
}

}  // namespace fovea
