// Where people look in each frame of a source, kept so that its plans can be encoded without another analysis.
//
// The file is gzip. It starts with the line "fovea densities 1 FINGERPRINT". Then each frame has three bytes (1 if it
// starts a shot, the columns, the rows) and a byte for each cell, row by row. That is its level, from 0 to 63, less the
// level in the frame before if that has the same grid, modulo 256. A level is proportional to the density's square
// root.
#pragma once

#include <zlib.h>

#include <memory>

#include <opencv2/core/mat.hpp>

#include "src/base/pending_file.h"

namespace fovea {

inline constexpr const char* kDensitiesSuffix = ".densities";

using GzipFile = std::unique_ptr<std::remove_pointer_t<gzFile>, int (*)(gzFile)>;

struct KeptGaze {
  cv::Mat1b gaze;  // As in CropScene.
  bool starts_shot = false;
};

class DensitiesWriter {
 public:
  // Writes to a file that is under way.
  static absl::StatusOr<DensitiesWriter> Open(const PendingFile& file, const std::string& fingerprint);

  absl::Status Add(const KeptGaze& frame);
  absl::Status Finish();

 private:
  explicit DensitiesWriter(GzipFile file) : file_(std::move(file)) {}

  GzipFile file_;
  cv::Mat1b last_;
};

// Hands `use` each frame. NotFound for the file of another source, Unimplemented for one of a later version, and
// DataLoss for a damaged one, which may show only at its end.
absl::Status ReadDensities(const std::filesystem::path& file, const std::string& fingerprint,
                           const std::function<absl::Status(KeptGaze)>& use);

// A whole file for this source and number of frames in the plan's folder, by preference one that is named like the
// plan. The error says why there is none.
absl::StatusOr<std::filesystem::path> FindDensities(const std::filesystem::path& plan_file,
                                                    const std::string& fingerprint, int frames);

}  // namespace fovea
