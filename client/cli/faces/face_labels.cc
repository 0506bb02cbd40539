#include "client/cli/faces/face_labels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

struct FaceColumns {
  Column image, ignore;
  std::array<Column, 4> box;
  std::array<Column, 6> landmarks;
};

using FaceColumnNames = std::vector<std::string>;
const FaceColumnNames kFaceImageNames = {"image", "file", "file name", "picture"};
const std::array<FaceColumnNames, 4> kFaceBoxNames = {{{"x", "left"}, {"y", "top"}, {"w", "width"}, {"h", "height"}}};
const FaceColumnNames kFaceLandmarkNames = {"left_eye_x",  "left_eye_y", "right_eye_x",
                                            "right_eye_y", "mouth_x",    "mouth_y"};

absl::StatusOr<FaceColumns> FindFaceColumns(const TableReader& table) {
  constexpr std::string_view kRemedy = "name the columns image, x, y, w and h, with the box in pixels";
  FaceColumns columns;
  FOVEA_ASSIGN_OR_RETURN(columns.image, table.Require(kFaceImageNames, kRemedy));
  FOVEA_ASSIGN_OR_RETURN(columns.ignore, table.Find("ignore"));
  for (size_t i = 0; i < columns.box.size(); ++i) {
    FOVEA_ASSIGN_OR_RETURN(columns.box[i], table.Require(kFaceBoxNames[i], kRemedy));
    FOVEA_RETURN_IF_ERROR(table.RequirePixels(columns.box[i]));
  }
  for (size_t i = 0; i < columns.landmarks.size(); ++i) {
    FOVEA_ASSIGN_OR_RETURN(columns.landmarks[i], table.Find(kFaceLandmarkNames[i]));
  }
  return columns;
}

bool ReadIgnoreMark(TableReader& table, Column column) {
  const double number = table.Boolean(column);
  if (number != 0 && number != 1 && !std::isnan(number)) table.Reject(column, "but it must be 0 or 1");
  return number == 1;
}

template <size_t N>
std::array<float, N> ReadPixelCells(TableReader& table, const std::array<Column, N>& columns) {
  constexpr double kFarthest = 1e6;
  std::array<float, N> values{};
  for (size_t i = 0; i < N; ++i) {
    const double value = table.Number(columns[i]);
    if (std::abs(value) > kFarthest) table.Reject(columns[i], "which is too large for a picture; give pixels");
    values[i] = static_cast<float>(std::clamp(value, -kFarthest, kFarthest));
  }
  return values;
}

// Nothing for a row with no box, which only names a picture.
std::optional<FaceLabel> ReadFaceLabel(TableReader& table, const FaceColumns& columns) {
  const auto is_missing = [](float value) { return std::isnan(value); };
  const auto box = ReadPixelCells(table, columns.box);
  if (std::ranges::all_of(box, is_missing)) return std::nullopt;
  for (size_t i = 0; i < box.size(); ++i) {
    if (is_missing(box[i])) table.Reject(columns.box[i], "but a box needs all of x, y, w and h");
    if (i >= 2 && box[i] <= 0) table.Reject(columns.box[i], "but a box's width and height must be more than 0");
  }
  if (std::ranges::all_of(box, [](float value) { return value <= 1; }) && box[2] < 1 && box[3] < 1) {
    table.Reject(columns.box[2],
                 "so the box is smaller than a pixel; multiply fractions by the picture's width and height");
  }
  const auto marks = ReadPixelCells(table, columns.landmarks);
  return FaceLabel{.face = {.box = {box[0], box[1], box[2], box[3]},
                            .left_eye = {marks[0], marks[1]},
                            .right_eye = {marks[2], marks[3]},
                            .mouth = {marks[4], marks[5]}},
                   .has_landmarks = std::ranges::none_of(marks, is_missing),
                   .ignore = ReadIgnoreMark(table, columns.ignore)};
}

}  // namespace

absl::StatusOr<std::vector<LabelledPicture>> ReadFaceLabels(const std::filesystem::path& file,
                                                            const TableOptions& options) {
  FaceColumnNames expected = kFaceLandmarkNames;
  expected.insert(expected.end(), kFaceImageNames.begin(), kFaceImageNames.end());
  for (const FaceColumnNames& names : kFaceBoxNames) expected.insert(expected.end(), names.begin(), names.end());
  FOVEA_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(file, expected, options));
  FOVEA_ASSIGN_OR_RETURN(const FaceColumns columns, FindFaceColumns(table));

  std::vector<LabelledPicture> pictures;
  std::map<std::string, size_t> indices;
  while (table.Next()) {
    std::string name(table.Text(columns.image));
    if (name.empty()) table.Reject(columns.image, "but each row needs its picture's file name");
    std::ranges::replace(name, '\\', '/');
    const auto [entry, is_new] = indices.emplace(name, pictures.size());
    if (is_new) {
      const std::filesystem::path usual = file.parent_path() / "images" / name, beside = file.parent_path() / name;
      std::error_code missing;
      pictures.push_back({!exists(usual, missing) && exists(beside, missing) ? beside : usual});
    }
    if (const auto label = ReadFaceLabel(table, columns)) pictures[entry->second].labels.push_back(*label);
  }
  FOVEA_RETURN_IF_ERROR(table.status());
  return pictures;
}

absl::StatusOr<std::vector<std::filesystem::path>> FindFaceTables(const std::filesystem::path& data) {
  std::error_code error;
  if (!is_directory(data, error)) return std::vector{data};
  std::vector<std::filesystem::path> tables;
  for (std::filesystem::recursive_directory_iterator entry(data, error), end; !error && entry != end;
       entry.increment(error)) {
    if (absl::AsciiStrToLower(entry->path().filename().string()) == "faces.csv") tables.push_back(entry->path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), fmt::format("cannot list {}", data.string()));
  if (tables.empty()) return NotFound("{} has no faces.csv; add one, or name the table itself", data.string());
  std::ranges::sort(tables);
  return tables;
}

}  // namespace fovea
