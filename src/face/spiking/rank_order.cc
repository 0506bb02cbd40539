#include "src/face/rank_order.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "fovea/base/status.h"
#include "src/base/checkpoint.h"
#include "src/face/spiking/layers.h"

namespace fovea {
namespace {

constexpr float kPyramidRatio = 1.26F;  // Three levels an octave.
constexpr float kFirstScale = 0.82F;    // Finer levels add many false faces.
constexpr int kMinLevelSide = 18;       // Holds the eyes and the mouth.
constexpr int kRankTileSide = 320;      // Its neurons stay in the cache.
constexpr int kRankTileMargin = 24;

cv::Point2f ScaleBetween(cv::Size2f from, cv::Size2f to) { return {to.width / from.width, to.height / from.height}; }

// The maps of one layer, from its spikes in order.
template <typename Fired, typename Place>
void AddFiringMaps(const std::vector<Fired>& spikes, const std::vector<std::string>& names, cv::Size size, Place place,
                   std::vector<FiringMap>& maps) {
  const size_t first = maps.size();
  for (const std::string& name : names) maps.push_back({name, cv::Mat1b::zeros(size)});
  for (size_t rank = 0; rank < spikes.size(); ++rank) {
    const auto [map, at] = place(spikes[rank]);
    maps[first + map].times(at) = static_cast<uint8_t>(255 - 255 * rank / spikes.size());
  }
}

}  // namespace

absl::Status RankOrderModel::Validate() const {
  constexpr float kFarthest = 16;
  for (const Feature& feature : features) {
    if (feature.weights.size() != kWeights) {
      return InvalidArgument("a feature has {} weights; it must have {}", feature.weights.size(), kWeights);
    }
    if (!(cv::norm(feature.offset) <= kFarthest)) {
      return InvalidArgument("a feature lies at ({}, {}); the limit is {} from the face's middle", feature.offset.x,
                             feature.offset.y, kFarthest);
    }
    if (std::ranges::any_of(feature.weights, [](int weight) { return std::abs(weight) > kUnitPotential; })) {
      return InvalidArgument("a weight lies outside -{0} to {0}", kUnitPotential);
    }
  }
  const auto fits = [](float side) { return side >= 8 && side <= 128; };
  if (fits(box.width) && fits(box.height) && box.contains({0, 0})) return absl::OkStatus();
  return InvalidArgument("the box is {}x{} at ({}, {}); it must hold the face's middle, with sides from 8 to 128",
                         box.width, box.height, box.x, box.y);
}

struct RankOrderDetector::Network {
  struct Wave {
    rank_order::Spikes retina, orientations;
    std::vector<rank_order::FeatureSpike> features;
    std::vector<rank_order::FaceSpike> faces;
  };

  RankOrderModel model;
  rank_order::FeatureSynapses synapses;
  int last_latency;

  Wave Propagate(const cv::Mat1b& tile) const {
    Wave wave;
    wave.retina = rank_order::FireRetina(tile, last_latency);
    wave.orientations = rank_order::FireOrientations(wave.retina, tile.size());
    wave.features = rank_order::FireFeatures(synapses.Integrate(wave.orientations, tile.size()));
    wave.faces = rank_order::FireFaces(wave.features, model, tile.size());
    return wave;
  }

  // Adds the faces of one level of the pyramid, enlarged by `scale`.
  void SearchLevel(const cv::Mat1b& level, cv::Point2f scale, float min_score, std::vector<Face>& faces) const {
    const int columns = (level.cols + kRankTileSide - 1) / kRankTileSide;
    const int rows = (level.rows + kRankTileSide - 1) / kRankTileSide;
    const auto corner = [&](int x, int y) { return cv::Point(x * level.cols / columns, y * level.rows / rows); };
    const cv::Point margin(kRankTileMargin, kRankTileMargin);
    for (int i = 0; i < rows * columns; ++i) {
      Checkpoint();
      const cv::Rect own(corner(i % columns, i / columns), corner(i % columns + 1, i / columns + 1));
      const cv::Rect tile = cv::Rect(own.tl() - margin, own.br() + margin) & cv::Rect({}, level.size());
      std::vector<Face> found;
      for (const auto& [at, face] : Propagate(level(tile)).faces) {
        if (face.score >= min_score && own.contains(at + tile.tl())) found.push_back(MoveFace(face, {1, 1}, tile.tl()));
      }
      for (const Face& face : SuppressOverlaps(std::move(found))) faces.push_back(MoveFace(face, scale));
    }
  }
};

RankOrderDetector::RankOrderDetector(const RankOrderModel& model, int last_latency)
    : network_(std::make_shared<const Network>(Network{model, rank_order::FeatureSynapses(model), last_latency})) {}

float RankOrderDetector::smallest_face() const { return network_->model.box.width / kFirstScale; }

std::vector<Face> RankOrderDetector::Detect(const cv::Mat3b& picture, const FaceSearch& search) const {
  cv::Mat1b octave;
  cv::cvtColor(picture, octave, cv::COLOR_BGR2GRAY);
  std::vector<Face> faces;
  // The size of the level over that of the octave.
  float scale = network_->model.box.width / std::max(smallest_face(), search.smallest_face);
  for (; scale * static_cast<float>(std::min(octave.cols, octave.rows)) >= kMinLevelSide; scale /= kPyramidRatio) {
    for (; scale <= 0.5F; scale *= 2) octave = rank_order::AtScale(octave, {0.5F, 0.5F});
    const cv::Mat1b level = rank_order::AtScale(octave, {scale, scale});
    network_->SearchLevel(level, ScaleBetween(level.size(), picture.size()), search.min_score, faces);
  }
  return SuppressOverlaps(std::move(faces));
}

std::vector<FiringMap> RankOrderDetector::Explain(const cv::Mat3b& picture, const Face* face) const {
  constexpr float kShownSide = 96;  // In neurons.
  cv::Rect shown({}, picture.size());
  float scale = std::min(1.F, kShownSide / static_cast<float>(std::max(picture.cols, picture.rows)));
  if (face != nullptr) {
    scale = network_->model.box.width / face->box.width;
    const cv::Point2f middle = (face->box.tl() + face->box.br()) / 2;
    const cv::Point2f reach = cv::Point2f(kShownSide, kShownSide) / (2 * scale);
    shown &= cv::Rect(cv::Point(middle - reach), cv::Point(middle + reach));
  }
  cv::Mat1b gray;
  cv::cvtColor(picture(shown), gray, cv::COLOR_BGR2GRAY);
  gray = rank_order::AtScale(gray, {scale, scale});
  const Network::Wave wave = network_->Propagate(gray);

  std::vector<FiringMap> maps = {{"input", gray}};
  const auto place = [](const rank_order::Spike& spike) { return std::pair(spike.map, cv::Point(spike.x, spike.y)); };
  AddFiringMaps(wave.retina, {"ON", "OFF"}, gray.size(), place, maps);
  std::vector<std::string> angles;
  for (int map = 0; map < RankOrderModel::kOrientations; ++map) angles.push_back(fmt::format("edge {}", 45 * map));
  AddFiringMaps(wave.orientations, angles, gray.size(), place, maps);
  AddFiringMaps(
      wave.features, {"left eye", "right eye", "mouth"}, gray.size(),
      [](const rank_order::FeatureSpike& spike) { return std::pair(spike.feature, spike.at); }, maps);
  AddFiringMaps(
      wave.faces, {"face"}, gray.size(), [](const rank_order::FaceSpike& spike) { return std::pair(0, spike.at); },
      maps);
  return maps;
}

}  // namespace fovea
