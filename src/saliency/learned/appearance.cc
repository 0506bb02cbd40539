#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/saliency/learned/figures.h"
#include "src/saliency/learned/learned.h"

namespace fovea::saliency {
namespace {

// The same area in any shape, so that a portrait costs and behaves like a landscape, in one of a few sizes.
cv::Size NetworkInputSize(double aspect) {
  constexpr double kPixels = 73'728;
  constexpr int kMultiple = 16;
  constexpr double kWidestAspect = 4;
  const double elongation = std::min(std::max(aspect, 1 / aspect), kWidestAspect);
  const int short_side = kMultiple * cvRound(std::sqrt(kPixels / elongation) / kMultiple);
  const int long_side = kMultiple * cvRound(kPixels / short_side / kMultiple);
  return aspect >= 1 ? cv::Size(long_side, short_side) : cv::Size(short_side, long_side);
}

// The network's outputs for a cell, all logits. Those of the first version end with the face.
enum Output { kFirstQuarter, kFaceOutput = 4, kMouthOutput, kPersonOutput, kAnimalOutput, kVehicleOutput };

// For each of the cells, the highest chance among the outputs from `first` to `last`.
Map Chances(const cv::Mat& outputs, Output first, Output last, cv::Size cells) {
  if (last >= outputs.channels()) return Map::zeros(cells);
  Map chances(outputs.size());
  for (int y = 0; y < outputs.rows; ++y) {
    for (int x = 0; x < outputs.cols; ++x) {
      const auto* logits = outputs.ptr<float>(y, x);
      chances(y, x) = -*std::max_element(logits + first, logits + last + 1);
    }
  }
  cv::exp(chances, chances);
  cv::resize(Map(1 / (1 + chances)), chances, cells);
  return chances;
}

cv::Mat RunOnCells(const Frame& frame, cv::Rect cells, const nn::Network& network, nn::Precision precision) {
  const cv::Size grid = frame.size(View::k88), display = frame.display_size();
  const double aspect = cells.size().aspectRatio() * display.aspectRatio() / grid.aspectRatio();
  const int scale = frame.size(View::k352).width / grid.width;
  cv::Mat3b input;
  cv::resize(frame.Bgr(View::k352)(cv::Rect(scale * cells.tl(), cells.size() * scale)), input,
             NetworkInputSize(aspect));
  return network.Run(input, precision).front();
}

void AddFigures(const Map& chances, bool are_people, cv::Size2f picture, std::vector<Figure>& figures) {
  constexpr int kLeastCells = 12;
  cv::Mat1i labels, stats;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(chances > 0.5F, labels, stats, centres);
  const cv::Point2f cell(picture.width / static_cast<float>(chances.cols),
                         picture.height / static_cast<float>(chances.rows));
  for (int label = 1; label < count; ++label) {
    if (stats(label, cv::CC_STAT_AREA) < kLeastCells) continue;
    const cv::Rect2f cells = cv::Rect(stats(label, cv::CC_STAT_LEFT), stats(label, cv::CC_STAT_TOP),
                                      stats(label, cv::CC_STAT_WIDTH), stats(label, cv::CC_STAT_HEIGHT));
    figures.push_back({{cells.x * cell.x, cells.y * cell.y, cells.width * cell.x, cells.height * cell.y},
                       static_cast<float>(cv::mean(chances, labels == label)[0]),
                       are_people});
  }
}

}  // namespace

std::vector<Figure> FindFigures(const Frame& frame) {
  const cv::Size cells = frame.size(View::k88);
  const LearnedGaze& model = LearnedGaze::BuiltIn();
  const cv::Mat outputs = RunOnCells(frame, {{}, cells}, model.appearance(), model.options().precision);
  std::vector<Figure> figures;
  AddFigures(Chances(outputs, kPersonOutput, kPersonOutput, cells), true, frame.display_size(), figures);
  AddFigures(Chances(outputs, kAnimalOutput, kVehicleOutput, cells), false, frame.display_size(), figures);
  std::ranges::stable_sort(figures, std::greater(), [](const Figure& figure) { return figure.box.area(); });
  return figures;
}

Appearance ComputeAppearance(const Frame& frame, cv::Rect cells, const nn::Network& network, nn::Precision precision) {
  const cv::Mat outputs = RunOnCells(frame, cells, network, precision);
  Map logits(outputs.size() * 2);
  for (int y = 0; y < outputs.rows; ++y) {
    for (int x = 0; x < outputs.cols; ++x) {
      const auto* quarters = outputs.ptr<float>(y, x) + kFirstQuarter;
      for (int i = 0; i < 4; ++i) logits(2 * y + i / 2, 2 * x + i % 2) = quarters[i];
    }
  }
  Appearance appearance{.faces = Chances(outputs, kFaceOutput, kFaceOutput, cells.size()),
                        .mouths = Chances(outputs, kMouthOutput, kMouthOutput, cells.size()),
                        .subjects = Chances(outputs, kPersonOutput, kVehicleOutput, cells.size())};
  cv::resize(logits, appearance.logits, cells.size());

  double peak = 0;
  cv::minMaxIdx(appearance.logits, nullptr, &peak);
  Map density;
  cv::exp(appearance.logits - peak, density);
  appearance.logits -= peak + std::log(cv::mean(density)[0]);
  return appearance;
}

}  // namespace fovea::saliency
