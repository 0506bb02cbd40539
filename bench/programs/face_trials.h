// What the face benchmarks share: the labelled sets, and the time of a detector.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>

#include "bench/programs/stopwatch.h"
#include "client/cli/faces/face_labels.h"
#include "src/face/face_finder.h"

namespace fovea {

inline std::filesystem::path FaceData() {
  const char* folder = std::getenv("FOVEA_DATA");
  if (folder != nullptr) return std::filesystem::path(folder) / "faces";
  fmt::print(stderr, "Set FOVEA_DATA to the folder that holds faces/.\n");
  std::exit(2);
}

// Every picture of a set, such as "val/crowd", by name, also those without a face.
inline std::vector<LabelledPicture> ReadFaceSet(const std::string& set) {
  std::map<std::filesystem::path, std::vector<FaceLabel>> labels;
  for (const auto& entry : std::filesystem::directory_iterator(FaceData() / set / "images")) labels[entry.path()];
  const std::vector<LabelledPicture> listed = ReadFaceLabels(FaceData() / set / "faces.csv").value();
  for (const LabelledPicture& picture : listed) labels.at(picture.file) = picture.labels;
  std::vector<LabelledPicture> pictures;
  for (const auto& [file, faces] : labels) pictures.push_back({file, faces});
  return pictures;
}

// With boxes as the API gives them.
inline std::vector<Face> FacesIn(const LabelledPicture& labelled, const FaceDetector& detector, float min_score) {
  const cv::Mat3b picture = cv::imread(labelled.file);
  std::vector<Face> faces = detector.Detect(picture, {.min_score = min_score});
  for (Face& face : faces) face.box = WholePixelBox(face.box, picture.size());
  return faces;
}

// The mean over the pictures of the best of five runs.
inline double DetectionMilliseconds(const FaceDetector& detector, const std::vector<cv::Mat3b>& pictures) {
  double total = 0;
  for (const cv::Mat3b& picture : pictures) {
    double best = INFINITY;
    for (int run = 0; run < 5; ++run) {
      Stopwatch watch;
      watch.LapMilliseconds();
      detector.Detect(picture, {.min_score = detector.default_min_score()});
      best = std::min(best, watch.LapMilliseconds());
    }
    total += best;
  }
  return total / static_cast<double>(pictures.size());
}

}  // namespace fovea
