// Every reader of users' tables and arrays, on one file.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "client/cli/datasets/npy.h"
#include "client/cli/faces/face_labels.h"
#include "client/cli/points/point_table.h"
#include "src/table/gaze/gaze_table.h"
#include "src/table/track_table.h"
#include "tests/fuzz/fuzzer.h"

namespace fovea {
namespace {

std::filesystem::path FileOf(std::string_view bytes) {
  static const int descriptor = memfd_create("table", 0);
  Require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void ReadArray(const std::filesystem::path& file) {
  absl::StatusOr<NpyReader> array = NpyReader::Open(file, {});
  if (array.ok() && array->frames() > 0) array->Read(array->frames() - 1).IgnoreError();
}

void ReadTracks(const std::filesystem::path& file) {
  absl::StatusOr<TrackTable> table = TrackTable::Open(file, {.frames_per_second = 30});
  while (table.ok() && table->Next()) {
  }
}

}  // namespace

void Fuzz(std::string_view bytes) {
  const std::filesystem::path file = FileOf(bytes);
  ReadArray(file);
  ReadTracks(file);
  ReadFaceLabels(file).IgnoreError();
  ReadPointTable(file).IgnoreError();
  // The length chooses among the user's options, so that inputs stay plain files.
  const GazeFormat format{.eye = static_cast<Eye>(bytes.size() % 3),
                          .onset = static_cast<OnsetRule>(bytes.size() / 3 % 3),
                          .onset_message = bytes.size() / 9 % 2 == 0 ? "" : "start"};
  ObserverNumbers observers;
  ReadGazeTables(file, format, {}, observers).IgnoreError();
  ReadGazeTables(file, {.preset = GazePreset::kEyelinkAsc}, {}, observers).IgnoreError();
}

}  // namespace fovea
