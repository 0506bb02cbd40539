// Average precision, false faces and time of face models, beside OpenCV's Haar cascade.
// docs/evaluation.md#faces has the method.
#include <CLI/CLI.hpp>

#include "bench/programs/face_trials.h"
#include "fovea/models.h"
#include "src/face/learned_faces.h"
#include "src/models/built_in_models.h"
#include "src/models/model_loader.h"

namespace fovea {
namespace {

constexpr float kHitOverlap = 0.4F;

// Each set draws its boxes in its own way. The shift is in box sizes.
struct BoxStyle {
  cv::Point2f shift, scale;

  cv::Rect2f Apply(const cv::Rect2f& box) const {
    const cv::Point2f middle(box.x + (0.5F + shift.x) * box.width, box.y + (0.5F + shift.y) * box.height);
    const cv::Point2f half(scale.x * box.width / 2, scale.y * box.height / 2);
    return {middle - half, middle + half};
  }
};

// The medians over the detections that touch a label, on about 40 pictures of the set's training part.
BoxStyle FitBoxStyle(const std::string& set, const FaceDetector& detector) {
  const std::vector<LabelledPicture> pictures = ReadFaceSet("train/" + set);
  std::array<std::vector<double>, 4> samples;
  for (size_t i = 0; i < pictures.size(); i += std::max<size_t>(1, pictures.size() / 40)) {
    for (const Face& face : FacesIn(pictures[i], detector, detector.default_min_score())) {
      const auto overlap = [&](const FaceLabel& label) { return BoxOverlap(label.face.box, face.box); };
      const auto nearest = std::ranges::max_element(pictures[i].labels, {}, overlap);
      if (nearest == pictures[i].labels.end() || nearest->ignore || overlap(*nearest) < 0.2) continue;
      const cv::Rect2f &from = face.box, &to = nearest->face.box;
      const cv::Point2f shift = (to.tl() + to.br() - from.tl() - from.br()) / 2;
      samples[0].push_back(shift.x / from.width);
      samples[1].push_back(shift.y / from.height);
      samples[2].push_back(to.width / from.width);
      samples[3].push_back(to.height / from.height);
    }
  }
  return {cv::Point2d(Median(samples[0]), Median(samples[1])), cv::Point2d(Median(samples[2]), Median(samples[3]))};
}

// The area under the envelope of the precision-recall curve. A second box on a face is false.
double AveragePrecision(const std::vector<LabelledPicture>& pictures, const FaceDetector& detector, BoxStyle style) {
  std::vector<std::pair<float, bool>> detections;
  double faces = 0;
  for (const LabelledPicture& picture : pictures) {
    std::vector<cv::Rect2f> open, ignored;
    for (const FaceLabel& label : picture.labels) (label.ignore ? ignored : open).push_back(label.face.box);
    faces += static_cast<double>(open.size());
    for (const Face& face : FacesIn(picture, detector, 0)) {
      const auto overlap = [box = style.Apply(face.box)](const cv::Rect2f& label) { return BoxOverlap(label, box); };
      const auto meets = [&](const cv::Rect2f& label) { return overlap(label) >= kHitOverlap; };
      const auto nearest = std::ranges::max_element(open, {}, overlap);
      const bool hit = nearest != open.end() && meets(*nearest);
      if (hit) open.erase(nearest);
      if (hit || std::ranges::none_of(ignored, meets)) detections.emplace_back(-face.score, hit);
    }
  }
  std::ranges::stable_sort(detections, {}, &std::pair<float, bool>::first);
  std::vector<double> precisions;  // At each hit.
  for (double seen = 0; const auto& [score, hit] : detections) {
    ++seen;
    if (hit) precisions.push_back(static_cast<double>(precisions.size() + 1) / seen);
  }
  double area = 0, envelope = 0;
  for (auto at = precisions.rbegin(); at != precisions.rend(); ++at) area += envelope = std::max(envelope, *at);
  return area / faces;
}

void PrintAccuracy(const std::string& name, const FaceDetector& detector, const std::string& split) {
  fmt::print("| {} |", name);
  for (const std::string set : {"crowd", "cmu_mit", "fddb"})
    fmt::print(" {:.3f} |", AveragePrecision(ReadFaceSet(split + "/" + set), detector, FitBoxStyle(set, detector)));
  const std::vector<LabelledPicture> empty = ReadFaceSet(split + "/no_faces");
  size_t false_faces = 0;
  for (const LabelledPicture& picture : empty)
    false_faces += FacesIn(picture, detector, detector.default_min_score()).size();
  fmt::print(" {:.3f} |\n", static_cast<double>(false_faces) / static_cast<double>(empty.size()));
  std::fflush(stdout);
}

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
  CLI::App app("Face models beside OpenCV's Haar cascade, on the sets in $FOVEA_DATA/faces");
  std::vector<std::string> references = {std::string(kLearnedFacesName)};
  std::vector<std::string> parts = {"accuracy", "haar", "time"};
  std::string state;
  bool train = false, floats = false;
  app.add_option("--model", references, "Built-in or stored face models")->delimiter(',');
  app.add_option("--state", state, "The folder of the stored ones");
  app.add_flag("--train", train, "Score on train, not on val");
  app.add_flag("--floats", floats, "Add learned-faces without rounding between its layers");
  app.add_option("--parts", parts, "Some of: accuracy, haar (its accuracy), time")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector(parts)));
  CLI11_PARSE(app, argc, argv);
  const auto wants = [&](const char* part) { return std::ranges::count(parts, part) > 0; };
  cv::setNumThreads(0);

  struct NamedFaceModel {
    std::string name;
    std::shared_ptr<const FaceDetector> detector;
  };
  const ModelSource source = ModelSource::StateFolder(state);
  std::vector<NamedFaceModel> models;
  for (const std::string& reference : references) {
    const auto [id, detector] = ModelLoader(source.catalogue()).LoadFaceDetector(reference).value();
    models.push_back({id.ToString(), detector});
  }
  if (floats) {
    models.push_back(
        {"floats", std::make_shared<LearnedFaceDetector>(LearnedFaces().weights(), nn::Precision::kFloat)});
  }
  models.push_back({"Haar alt2", std::make_shared<HaarDetector>()});

  const std::string split = train ? "train" : "val";
  if (wants("accuracy") || wants("haar"))
    fmt::print("| {} | crowd | cmu_mit | fddb | false faces a picture |\n|---|---|---|---|---|\n", split);
  std::vector<const FaceDetector*> detectors;
  for (const NamedFaceModel& model : models) {
    if (wants(&model == &models.back() ? "haar" : "accuracy")) PrintAccuracy(model.name, *model.detector, split);
    detectors.push_back(model.detector.get());
  }
  if (!wants("time")) return 0;
  const std::vector<double> times = RaceOnCrowds(detectors);
  for (size_t i = 0; i < models.size(); ++i)
    fmt::print("{}: {:.2f} ms at 640x480, 1/{:.1f} of the cascade\n", models[i].name, times[i],
               times.back() / times[i]);
  fmt::print("tracking: {:.0f} us a face and frame\n", TrackingMicroseconds());
  return 0;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) { return fovea::Main(argc, argv); }
