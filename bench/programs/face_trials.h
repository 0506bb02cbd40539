// What the face benchmarks share: the labelled sets, OpenCV's Haar cascade as a detector, and the race against it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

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

inline double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

// `alt2` with OpenCV's defaults: steps of 1.1, and more than three neighbours. Their number ranks the faces.
class HaarDetector : public FaceDetector {
 public:
  std::vector<Face> Detect(const cv::Mat3b& picture, const FaceSearch& search) const override {
    std::vector<cv::Rect> boxes;
    std::vector<int> neighbours;
    const cv::Size smallest(cvRound(search.smallest_face), cvRound(search.smallest_face));
    cascade_.detectMultiScale(picture, boxes, neighbours, 1.1, search.min_score > 0 ? 3 : 1, 0, smallest);
    std::vector<Face> faces;
    for (size_t i = 0; i < boxes.size(); ++i) faces.push_back({boxes[i], 1 - 2.F / static_cast<float>(neighbours[i])});
    std::ranges::stable_sort(faces, std::greater(), &Face::score);
    return faces;
  }
  float smallest_face() const override { return 20; }
  float default_min_score() const override { return 0.5F; }

 private:
  mutable cv::CascadeClassifier cascade_{"/usr/share/opencv4/haarcascades/haarcascade_frontalface_alt2.xml"};
};

// Each detector's milliseconds for a 640x480 picture of the crowd set: the mean over ten pictures of the best of three.
inline std::vector<double> RaceOnCrowds(const std::vector<const FaceDetector*>& detectors, float smallest_face = 0) {
  constexpr int kPictures = 10;
  const std::vector<LabelledPicture> crowds = ReadFaceSet("train/crowd");
  std::vector<double> means(detectors.size());
  for (int i = 0; i < kPictures; ++i) {
    cv::Mat3b picture;
    cv::resize(cv::imread(crowds[i * crowds.size() / kPictures].file), picture, {640, 480});
    for (size_t which = 0; const FaceDetector* detector : detectors) {
      double best = INFINITY;
      for (int run = 0; run < 3; ++run) {
        Stopwatch watch;
        watch.LapMilliseconds();
        detector->Detect(picture, {.min_score = detector->default_min_score(), .smallest_face = smallest_face});
        best = std::min(best, watch.LapMilliseconds());
      }
      means[which++] += best / kPictures;
    }
  }
  return means;
}

}  // namespace fovea
