#include "src/table/csv/text_file.h"

#include <cerrno>
#include <utility>

#include "fovea/base/status.h"

namespace fovea {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kPieceBytes = 1 << 16;

// Each list pairs a file's first bytes with what they mean.
constexpr std::pair<std::string_view, const char*> kByteOrderMarks[] = {
    {"\xFF\xFE\0\0"sv, "UTF-32LE"}, {"\0\0\xFE\xFF"sv, "UTF-32BE"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
constexpr std::pair<std::string_view, const char*> kOtherFormats[] = {
    {"PK\3\4", "a workbook (.xlsx, .ods) or a ZIP archive; save or export the table as CSV or TSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls); save the table as CSV"},
    {"\x1F\x8B", "compressed with gzip; unpack it first"},
    {"SR_RESEARCH", "an EyeLink recording (.edf); export a sample or fixation report from Data Viewer"}};
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

}  // namespace

absl::StatusOr<TextFile> TextFile::Open(const std::filesystem::path& path, int64_t max_bytes) {
  TextFile text;
  text.max_bytes_ = max_bytes;
  std::error_code unknown;  // A pipe has no size, and is counted as it is read.
  if (const auto size = file_size(path, unknown); !unknown) FOVEA_RETURN_IF_ERROR(text.CheckSize(size));
  text.file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!text.file_) return absl::ErrnoToStatus(errno, "cannot open it");
  FOVEA_RETURN_IF_ERROR(text.Fill());

  for (const auto& [start, what] : kOtherFormats) {
    if (text.bytes_.starts_with(start)) return InvalidArgument("it is {}", what);
  }
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (!text.bytes_.starts_with(mark)) continue;
    const iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1) return absl::ErrnoToStatus(errno, encoding);
    text.converter_.reset(converter);
    text.bytes_.erase(0, mark.size());
    return text;
  }
  if (text.bytes_.starts_with(kUtf8Mark)) text.bytes_.erase(0, kUtf8Mark.size());
  return text;
}

absl::StatusOr<std::string> TextFile::Read() {
  FOVEA_RETURN_IF_ERROR(Fill());
  if (converter_) return Convert();
  if (bytes_.find('\0') != std::string::npos) {
    return InvalidArgument("it holds zero bytes, so it is damaged or not UTF-8 text; save it as CSV in UTF-8");
  }
  return std::exchange(bytes_, {});
}

absl::Status TextFile::CheckSize(int64_t bytes) const {
  if (bytes <= max_bytes_) return absl::OkStatus();
  return ResourceExhausted("its {} bytes are past the limit of {}; split the table or raise TableOptions::max_bytes",
                           bytes, max_bytes_);
}

absl::Status TextFile::Fill() {
  const size_t held = bytes_.size();
  bytes_.resize(kPieceBytes);
  const size_t added = std::fread(bytes_.data() + held, 1, kPieceBytes - held, file_.get());
  if (std::ferror(file_.get()) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
  bytes_.resize(held + added);
  bytes_read_ += static_cast<int64_t>(added);
  return CheckSize(bytes_read_);
}

absl::StatusOr<std::string> TextFile::Convert() {
  std::string text(2 * bytes_.size(), '\0');
  char* in = bytes_.data();
  char* out = text.data();
  size_t in_left = bytes_.size();
  size_t out_left = text.size();
  iconv(converter_.get(), &in, &in_left, &out, &out_left);  // It stops before a split or invalid character.
  if (in_left > 0 && in_left == bytes_.size()) {
    return InvalidArgument("its text is damaged at byte {}; export it again", bytes_read_ - in_left);
  }
  bytes_.erase(0, bytes_.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace fovea
