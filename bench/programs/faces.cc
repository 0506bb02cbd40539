// The time of a face model on pictures, and of following faces between detections. bench/faces.py sets it beside
// MediaPipe's, and docs/evaluation.md#faces has the method.
#include <CLI/CLI.hpp>

#include "bench/programs/face_trials.h"
#include "fovea/models.h"
#include "src/face/learned_faces.h"
#include "src/models/model_loader.h"

namespace fovea {
namespace {

// What a frame between two detections costs for each face, with the frame's views already made.
double TrackingMicroseconds() {
  constexpr int kFrames = 20;
  const LabelledPicture crowd = ReadFaceSet("train/crowd").front();
  const cv::Mat picture = cv::imread(crowd.file);
  std::vector<Face> faces;
  for (const FaceLabel& label : crowd.labels) faces.push_back(label.face);
  FaceTracker tracker(0, Detail::k704);
  FrameWindow window;
  double milliseconds = 0, carried = 0;
  for (int i = 0; i <= kFrames; ++i) {
    const Picture panned = Picture::FromMat(picture.colRange(i, picture.cols - kFrames + i));
    window = window.Advance(std::make_shared<const Frame>(panned, std::chrono::milliseconds(33 * i), Detail::k704));
    for (const View view : {View::k88, View::k176, View::k352}) window.current->Gray(view);
    window.current->DetailedGray(Detail::k704);
    Stopwatch watch;
    watch.LapMilliseconds();
    const size_t count = tracker.Update(window, i == 0 ? std::optional(faces) : std::nullopt).size();
    if (i == 0) continue;
    milliseconds += watch.LapMilliseconds();
    carried += static_cast<double>(count);
  }
  return 1000 * milliseconds / carried;
}

int Main(int argc, char** argv) {
  CLI::App app("The time of a face model on pictures, or without any, of tracking");
  std::vector<std::string> files;
  std::string reference(kLearnedFacesName), state;
  app.add_option("pictures", files)->check(CLI::ExistingFile);
  app.add_option("--model", reference, "A built-in or stored face model");
  app.add_option("--state", state, "The folder of the stored ones");
  CLI11_PARSE(app, argc, argv);
  cv::setNumThreads(0);
  if (files.empty()) {
    fmt::print("tracking: {:.0f} us a face and frame\n", TrackingMicroseconds());
    return 0;
  }
  const ModelSource source = ModelSource::StateFolder(state);
  const auto [id, detector] = ModelLoader(source.catalogue()).LoadFaceDetector(reference).value();
  std::vector<cv::Mat3b> pictures;
  pictures.reserve(files.size());
  for (const std::string& file : files) pictures.emplace_back(cv::imread(file));
  fmt::print("{:.3f} ms a picture for {}\n", DetectionMilliseconds(*detector, pictures), id.ToString());
  return 0;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) { return fovea::Main(argc, argv); }
