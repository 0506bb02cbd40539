#include "src/render/reframe/densities_file.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <vector>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr std::string_view kDensitiesSignature = "fovea densities ";
constexpr int kDensitiesVersion = 1;
constexpr double kLevelsPerByte = 63.0 / 255;

std::string DensitiesHeader(const std::string& fingerprint) {
  return fmt::format("{}{} {}\n", kDensitiesSignature, kDensitiesVersion, fingerprint);
}

absl::Status DensitiesNotWritten() { return absl::ErrnoToStatus(errno, "cannot write the densities"); }

absl::Status CheckDensitiesHeader(const std::string& line, const std::string& fingerprint, const std::string& name) {
  if (line == DensitiesHeader(fingerprint)) return absl::OkStatus();
  if (!line.starts_with(kDensitiesSignature) || !line.ends_with('\n')) return absl::DataLossError(name + " is damaged");
  if (!line.starts_with(fmt::format("{}{} ", kDensitiesSignature, kDensitiesVersion))) {
    return absl::UnimplementedError(name + " is from a later version of fovea");
  }
  return NotFound("the densities beside the plan are another file's");
}

}  // namespace

absl::StatusOr<DensitiesWriter> DensitiesWriter::Open(const PendingFile& file, const std::string& fingerprint) {
  GzipFile gzip(gzopen(file.working_path().c_str(), "wbe"), gzclose);
  if (!gzip || gzputs(gzip.get(), DensitiesHeader(fingerprint).c_str()) < 0) return DensitiesNotWritten();
  return DensitiesWriter(std::move(gzip));
}

absl::Status DensitiesWriter::Add(const KeptGaze& frame) {
  cv::Mat1b levels;
  frame.gaze.convertTo(levels, CV_8U, kLevelsPerByte);
  std::vector<uint8_t> record = {frame.starts_shot, static_cast<uint8_t>(levels.cols),
                                 static_cast<uint8_t>(levels.rows)};
  for (size_t i = 0; i < levels.total(); ++i) {
    record.push_back(levels.data[i] - (last_.size() == levels.size() ? last_.data[i] : 0));
  }
  last_ = levels;
  return gzwrite(file_.get(), record.data(), record.size()) > 0 ? absl::OkStatus() : DensitiesNotWritten();
}

absl::Status DensitiesWriter::Finish() {
  return gzclose(file_.release()) == Z_OK ? absl::OkStatus() : DensitiesNotWritten();
}

absl::Status ReadDensities(const std::filesystem::path& file, const std::string& fingerprint,
                           const std::function<absl::Status(KeptGaze)>& use) {
  GzipFile gzip(gzopen(file.c_str(), "rbe"), gzclose);
  if (!gzip) return absl::ErrnoToStatus(errno, "cannot read " + file.string());
  std::array<char, 128> line{};
  const char* header = gzgets(gzip.get(), line.data(), line.size());
  FOVEA_RETURN_IF_ERROR(CheckDensitiesHeader(header != nullptr ? header : "", fingerprint, file));

  const absl::Status damaged = absl::DataLossError(file.string() + " is damaged");
  cv::Mat1b last;
  for (std::array<uint8_t, 3> start{};;) {
    const int count = gzread(gzip.get(), start.data(), start.size());
    if (count == 0) return gzclose(gzip.release()) == Z_OK ? absl::OkStatus() : damaged;
    cv::Mat1b levels(start[2], start[1]);
    const int cells = static_cast<int>(levels.total());
    if (count != std::ssize(start) || gzread(gzip.get(), levels.data, cells) != cells) return damaged;
    for (int i = 0; last.size() == levels.size() && i < cells; ++i) levels.data[i] += last.data[i];
    last = levels;
    KeptGaze frame = {.starts_shot = start[0] != 0};
    levels.convertTo(frame.gaze, CV_8U, 1 / kLevelsPerByte);
    FOVEA_RETURN_IF_ERROR(use(std::move(frame)));
  }
}

absl::StatusOr<std::filesystem::path> FindDensities(const std::filesystem::path& plan_file,
                                                    const std::string& fingerprint, int frames) {
  absl::Status problem = NotFound("there is no {} file beside the plan", kDensitiesSuffix);
  if (plan_file.empty()) return problem;
  std::vector<std::filesystem::path> files;
  std::error_code error, ignored;
  const std::filesystem::path folder = plan_file.has_parent_path() ? plan_file.parent_path() : ".";
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == kDensitiesSuffix && entry->is_regular_file(ignored)) files.push_back(*entry);
  }
  std::ranges::sort(files, {}, [&](const std::filesystem::path& file) {
    return std::pair(!plan_file.filename().native().starts_with(file.stem().native() + "."), file);
  });
  for (const std::filesystem::path& file : files) {
    int count = 0;
    absl::Status status = ReadDensities(file, fingerprint, [&](const KeptGaze&) {
      return ++count <= frames ? absl::OkStatus() : InvalidArgument("{} has too many frames", file.string());
    });
    if (status.ok() && count == frames) return file;
    if (status.ok()) status = InvalidArgument("{} has too few frames", file.string());
    if (absl::IsNotFound(problem)) problem = status;
  }
  return problem;
}

}  // namespace fovea
