// The four tests of VanRullen et al. (1998) on the built-in rank-order model, and what stopping the wave early costs.
//   bench-rank_order tune        only what its settings were chosen on
//   bench-rank_order FILE.svg    the four tests, and the plot in that file
#include "bench/programs/face_trials.h"
#include "client/cli/drawing/charts.h"
#include "src/base/pending_file.h"
#include "src/face/spiking/layers.h"
#include "src/payload/face.h"

namespace fovea {
namespace {

using Pictures = std::vector<LabelledPicture>;

struct OrlParts {
  Pictures tuning, other_half, other_people;
};

// As training/rank-order.sh parts the people. The odd views are for tuning.
OrlParts SplitOrl() {
  constexpr size_t kHeldOut = 13;
  const std::vector<std::string> names = {"person", "glasses", "facial_hair"};
  TableReader table = TableReader::Open(FaceData() / "orl/people.csv", names, {}).value();
  const Column person = table.Find(names[0]).value(), glasses = table.Find(names[1]).value(),
               hair = table.Find(names[2]).value();
  std::map<int, double> marks;
  while (table.Next())
    marks[cvRound(table.Number(person))] += table.Number(glasses) + (table.Text(hair) == "none" ? 0 : 1);
  std::vector<int> held_out;
  for (const auto& [number, count] : marks) held_out.push_back(number);
  std::ranges::stable_sort(held_out, std::greater(), [&](int number) { return marks[number]; });
  held_out.resize(kHeldOut);

  OrlParts parts;
  for (const LabelledPicture& picture : ReadFaceSet("orl")) {
    const std::string name = picture.file.stem();  // sPERSON_VIEW
    Pictures& own = std::stoi(name.substr(4)) % 2 == 1 ? parts.tuning : parts.other_half;
    (std::ranges::count(held_out, std::stoi(name.substr(1))) > 0 ? parts.other_people : own).push_back(picture);
  }
  return parts;
}

// The scores of hits and of everything else. A hit puts each of the two eyes and the mouth within 0.3 eye distances of
// its label, so a box that is right by chance does not count.
struct Findings {
  std::vector<float> hits, others;
  double faces = 0, pictures = 0;

  Findings(const Pictures& set, const FaceDetector& detector) : pictures(static_cast<double>(set.size())) {
    for (const LabelledPicture& picture : set) {
      std::vector<Face> found = FacesIn(picture, detector, 0);
      for (const FaceLabel& label : picture.labels) {
        const auto hit = std::ranges::find_if(found, [&truth = label.face](const Face& face) {
          return std::max({cv::norm(face.left_eye - truth.left_eye), cv::norm(face.right_eye - truth.right_eye),
                           cv::norm(face.mouth - truth.mouth)}) <= 0.3 * cv::norm(truth.right_eye - truth.left_eye);
        });
        faces += label.ignore ? 0 : 1;
        if (hit == found.end()) continue;
        if (!label.ignore) hits.push_back(hit->score);
        found.erase(hit);
      }
      for (const Face& face : found) others.push_back(face.score);
    }
    std::ranges::sort(others, std::greater());
  }

  static double CountFrom(const std::vector<float>& scores, float least) {
    return static_cast<double>(std::ranges::count_if(scores, [least](float score) { return score >= least; }));
  }
  double PercentHit(float least) const { return 100 * CountFrom(hits, least) / faces; }
  double OthersPerPicture(float least) const { return CountFrom(others, least) / pictures; }

  // The lowest threshold that lets at most this many others a picture through.
  float ThresholdFor(double rate) const {
    const auto allowed = static_cast<size_t>(rate * pictures);
    return allowed < others.size() ? std::nextafter(others[allowed], 2.F) : 0;
  }
};

void PrintTest(std::string_view name, const Pictures& set, const FaceDetector& detector) {
  const Findings findings(set, detector);
  const float least = detector.default_min_score();
  fmt::print("| {} | {} | {} | {} | {:.3f} |\n", name, set.size(), findings.faces,
             findings.faces > 0 ? fmt::format("{:.1f}%", findings.PercentHit(least)) : "",
             findings.OthersPerPicture(least));
}

// Of all ON and OFF cells, on faces at the network's scale.
double PercentOfSpikes(const Pictures& faces, int last_latency) {
  double fired = 0, cells = 0;
  for (const LabelledPicture& picture : faces) {
    const float scale = rank_order::kFaceSpan / rank_order::SpanOf(picture.labels.front().face);
    const cv::Mat1b view = rank_order::AtScale(cv::imread(picture.file, cv::IMREAD_GRAYSCALE), {scale, scale});
    fired += static_cast<double>(rank_order::FireRetina(view, last_latency).size());
    cells += static_cast<double>(view.total());
  }
  return 100 * fired / cells;
}

// Each stop gets the threshold that allows 0.2 false faces a picture, so that the rates can be compared.
std::string EarlyStopPlot(const RankOrderModel& model, const OrlParts& orl, const Pictures& empty) {
  Chart found{.title = "Faces found, %, at 0.2 false faces a picture",
              .x_label = "share of the retina's spikes that is propagated, %",
              .range = {0, 0, 100, 100},
              .lines = {{"the other half of the views", 0}, {"other people", 1}}};
  fmt::print("\n| spikes | other half | other people | ms at 640x480 |\n|---|---|---|---|\n");
  for (const int last_latency : {90, 105, 120, 140, RankOrderDetector::kDefaultLastLatency, 210, 255}) {
    const RankOrderDetector detector(model, last_latency);
    const float least = Findings(empty, detector).ThresholdFor(0.2);
    const double share = PercentOfSpikes(orl.other_half, last_latency);
    const double half = Findings(orl.other_half, detector).PercentHit(least);
    const double others = Findings(orl.other_people, detector).PercentHit(least);
    found.lines[0].points.emplace_back(share, half);
    found.lines[1].points.emplace_back(share, others);
    fmt::print("| {:.0f}% | {:.1f}% | {:.1f}% | {:.1f} |\n", share, half, others,
               DetectionMilliseconds(detector, {cv::imread(ReadFaceSet("train/crowd").front().file)}));
  }
  return ChartsSvg({found});
}

int Main(const std::string& argument) {
  cv::setNumThreads(0);
  const RankOrderModel model = FromProto(BuiltInRankOrder()).value();
  const RankOrderDetector detector(model);
  const OrlParts orl = SplitOrl();
  if (argument == "tune") {
    const Findings faces(orl.tuning, detector), empty(ReadFaceSet("train/no_faces"), detector);
    for (const float least : {0.01F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F})
      fmt::print("from {}: {:.1f}%, {:.3f} false\n", least, faces.PercentHit(least), empty.OthersPerPicture(least));
    return 0;
  }
  const Pictures empty = ReadFaceSet("val/no_faces");
  fmt::print("| test | pictures | faces | found | other boxes a picture |\n|---|---|---|---|---|\n");
  PrintTest("the other half of the views", orl.other_half, detector);
  PrintTest("other people", orl.other_people, detector);
  PrintTest("other lighting", ReadFaceSet("val/cmu_mit"), detector);
  PrintTest("no faces", empty, detector);
  return WriteWholeFile(argument, EarlyStopPlot(model, orl, empty)).ok() ? 0 : 1;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  if (argc == 2) return fovea::Main(argv[1]);
  fmt::print(stderr, "usage: bench-rank_order tune|FILE.svg\n");
  return 2;
}
