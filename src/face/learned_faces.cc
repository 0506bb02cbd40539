#include "src/face/learned_faces.h"

#include <algorithm>
#include <cmath>

#include "src/base/checkpoint.h"
#include "src/base/parallel.h"
#include "src/face/close_up.h"
#include "src/face/face_geometry.h"
#include "src/frame/tiled_image.h"

namespace fovea {
namespace {

constexpr int kCellPixels = 8;
constexpr int kCoarsestStride = 32;
constexpr float kUnitPixels = 32;
constexpr float kMinLogit = -4.6F;  // One in a hundred.

// One level finds faces of up to about 100 pixels, so the next may be a quarter of its size.
constexpr int kLevelRatio = 4;
constexpr float kNarrowestOnCoarseLevels = 15;
constexpr int kSmallestLevel = 12;

// Six tiles for a phone's photo. Shorter ones overlap more, and longer ones leave cores idle.
constexpr int kMaxTileSide = 1664;

// The outputs for turned faces follow those for upright ones. The first version of the weights has none.
constexpr int kTurnedOutput = 11;
// A second look costs as much as 3% of a 640x480 picture, so few upright faces get one: doubtful ones that are large,
// and those so large that only a coarse level saw them, with few pixels for their landmarks.
constexpr float kMinReviewedLogit = -1.4F, kLikelyScore = 0.5F, kSureScore = 0.9F;
constexpr float kNarrowestReviewed = CloseUp::kFaceWidth, kAlwaysReviewed = 100;

// A tile's range on one axis: the network sees `seen`, and its outputs count within `owned`.
struct TileSpan {
  cv::Range seen, owned;
};

// Tiles of one length, so that the network is compiled once for them all.
std::vector<TileSpan> TileSpans(int length) {
  constexpr int kMargin = 96;  // More than half of the largest head.
  const int count = length <= kMaxTileSide ? 1 : cv::divUp(length - 2 * kMargin, kMaxTileSide - 2 * kMargin);
  const int overlaps = 2 * kMargin * (count - 1);
  const int tile = kCoarsestStride * cv::divUp(length + overlaps, count * kCoarsestStride);
  std::vector<TileSpan> spans;
  for (int i = 0, start = 0; i < count; ++i, start += tile - 2 * kMargin) {
    spans.push_back({{start, start + tile},
                     {i == 0 ? 0 : start + kMargin, i == count - 1 ? length + kCellPixels : start + tile - kMargin}});
  }
  return spans;
}

float Sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }
float Logit(float score) { return std::log(score / std::max(1 - score, 1e-7F)); }

cv::Point CellCentre(int x, int y) { return kCellPixels * cv::Point(x, y) + cv::Point(kCellPixels, kCellPixels) / 2; }

Face FaceAt(const float* output, cv::Point2f cell_centre) {
  const auto length = [](float logarithm) { return kUnitPixels * std::exp(std::clamp(logarithm, -3.F, 3.F)); };
  const cv::Size2f size(length(output[3]), length(output[4]));
  const auto point = [&](int i) { return cell_centre + size.width * cv::Point2f(output[i], output[i + 1]); };
  const cv::Point2f half_pixel(0.5F, 0.5F);
  return {.box = {point(1) - cv::Point2f(size) / 2, size},
          .score = Sigmoid(output[0]),
          .left_eye = point(5) - half_pixel,
          .right_eye = point(7) - half_pixel,
          .mouth = point(9) - half_pixel};
}

// Only a hint. Its box is the face's as if upright, and its mouth is one box from its eyes, towards the chin.
Face TurnedFaceAt(const float* output, cv::Point2f cell_centre) {
  const cv::Rect2f box = FaceAt(output, cell_centre).box;
  const cv::Point2f down(output[kTurnedOutput + 1], output[kTurnedOutput + 2]);
  return {box, Sigmoid(output[kTurnedOutput]), cell_centre, cell_centre, cell_centre + box.width * down};
}

float ScoreOf(const std::optional<Face>& face) { return face ? face->score : 0; }

// By the mouth and by the line of the eyes together.
cv::Point2f TowardsChin(const Face& face) {
  const cv::Point2f across = face.right_eye - face.left_eye;
  return face.mouth - (face.left_eye + face.right_eye) / 2 + cv::Point2f(-across.y, across.x);
}

bool NeedsSecondLook(const Face& face, int finest_scale) {
  const float width = face.box.width / static_cast<float>(finest_scale);
  return face.score >= Sigmoid(kMinReviewedLogit) &&
         width >= (face.score < kSureScore ? kNarrowestReviewed : kAlwaysReviewed);
}

// Box voting: several cells see each face, and their mean is steadier than the best of them.
void AverageWithNeighbours(const std::vector<Face>& candidates, std::vector<Face>& faces) {
  BoxIndex index;
  for (size_t i = 0; i < candidates.size(); ++i) index.Add(candidates[i].box, i);
  for (Face& face : faces) {
    std::vector<size_t> near = index.Near(face.box);
    std::ranges::sort(near);
    near.erase(std::unique(near.begin(), near.end()), near.end());
    Face mean = face;
    float total = 0;
    for (const size_t i : near) {
      const Face& other = candidates[i];
      if (BoxOverlap(face.box, other.box) < 0.5F) continue;
      total += other.score;
      mean = BlendFaces(mean, other, other.score / total);
    }
    face = mean;
  }
}

// One for each face that scores enough.
std::vector<Face> MergeCandidates(const std::vector<Face>& candidates, float min_score) {
  std::vector<Face> faces;
  std::ranges::copy_if(candidates, std::back_inserter(faces),
                       [&](const Face& face) { return face.score >= min_score; });
  faces = SuppressOverlaps(std::move(faces));
  AverageWithNeighbours(candidates, faces);
  return faces;
}

}  // namespace

// What the network's cells answer, before overlaps are merged.
struct LearnedFaceDetector::Candidates {
  void Add(const Candidates& more) {
    upright.insert(upright.end(), more.upright.begin(), more.upright.end());
    turned.insert(turned.end(), more.turned.begin(), more.turned.end());
  }

  // From a level's pixels to the picture's.
  Candidates Enlarged(int scale, float narrowest = 0) && {
    for (std::vector<Face>* faces : {&upright, &turned}) {
      std::erase_if(*faces, [&](const Face& face) { return face.box.width < narrowest; });
      for (Face& face : *faces) face = MoveFace(face, cv::Point(scale, scale));
    }
    return std::move(*this);
  }

  std::vector<Face> upright, turned;
};

bool LearnedFaceDetector::looks_twice() const { return weights().layers.back().channels > kTurnedOutput; }

LearnedFaceDetector::Candidates LearnedFaceDetector::Scan(const PyramidLevel& level) const {
  const std::vector<TileSpan> rows = TileSpans(level.size.height), columns = TileSpans(level.size.width);
  std::vector<Candidates> by_tile(rows.size() * columns.size());
  ParallelFor(static_cast<int>(by_tile.size()), [&](int i) {
    if (by_tile.size() > 1) Checkpoint();  // The small pictures of saliency models come under a lock.
    const TileSpan &down = rows[i / columns.size()], &across = columns[i % columns.size()];
    const cv::Point corner(across.seen.start, down.seen.start);
    const cv::Rect tile(corner, cv::Size(across.seen.size(), down.seen.size()));
    const cv::Rect owned(across.owned.start, down.owned.start, across.owned.size(), down.owned.size());
    const auto fill = [&](cv::Mat& input) { level.CopyTile(tile, input); };
    const cv::Mat outputs = network_.Run(tile.size(), fill, precision_).front();
    for (int y = 0; y < outputs.rows; ++y) {
      for (int x = 0; x < outputs.cols; ++x) {
        const auto* output = outputs.ptr<float>(y, x);
        const bool upright = output[0] >= kMinLogit;
        const bool turned = outputs.channels() > kTurnedOutput && output[kTurnedOutput] >= kMinReviewedLogit;
        if (!upright && !turned) continue;
        const cv::Point centre = corner + CellCentre(x, y);
        if (!owned.contains(centre)) continue;
        if (upright) by_tile[i].upright.push_back(FaceAt(output, centre));
        if (turned) by_tile[i].turned.push_back(TurnedFaceAt(output, centre));
      }
    }
  });
  Candidates all;
  for (const Candidates& found : by_tile) all.Add(found);
  return all;
}

std::vector<Face> LearnedFaceDetector::Detect(const cv::Mat3b& picture, const FaceSearch& search) const {
  const int short_side = std::min(picture.cols, picture.rows);
  if (short_side < kSmallestLevel) return {};
  int scale = 1;
  while (2 * scale * smallest_face() <= search.smallest_face && short_side / (2 * scale) >= kSmallestLevel) scale *= 2;

  const cv::Mat3b finest = HalvedLevel(picture, scale);
  return Search(PyramidLevel::Of(finest, scale), [&] { return HalvedLevel(finest, kLevelRatio); }, search.min_score);
}

std::vector<Face> LearnedFaceDetector::DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const {
  static_assert(kLevelRatio == 4);
  const auto [short_side, long_side] = std::minmax({tiles.size().width, tiles.size().height});
  if (long_side <= kMaxTileSide || short_side < kSmallestLevel || 2 * smallest_face() <= search.smallest_face) {
    return Detect(tiles.Whole(), search);
  }
  return Search(
      {tiles.size(), 1, std::bind_front(&TiledImage::Convert, &tiles)}, [&] { return tiles.Quartered(); },
      search.min_score);
}

std::vector<Face> LearnedFaceDetector::Search(const PyramidLevel& finest, const std::function<cv::Mat3b()>& next,
                                              float min_score) const {
  const int short_side = std::min(finest.size.width, finest.size.height);
  std::vector<PyramidLevel> levels = {finest};
  Candidates candidates, coarse;
  const auto search_finest = [&] { candidates = Scan(finest).Enlarged(finest.scale); };
  const auto search_the_rest = [&] {
    cv::Mat3b picture;
    for (int factor = kLevelRatio; short_side / factor >= kSmallestLevel; factor *= kLevelRatio) {
      picture = picture.empty() ? next() : HalvedLevel(picture, kLevelRatio);
      const PyramidLevel& level = levels.emplace_back(PyramidLevel::Of(picture, finest.scale * factor));
      coarse.Add(Scan(level).Enlarged(level.scale, kNarrowestOnCoarseLevels));
    }
  };
  // The rest have too few tiles to keep several threads busy by themselves.
  ParallelFor(2, [&](int part) { part == 0 ? search_finest() : search_the_rest(); });
  candidates.Add(coarse);
  if (!looks_twice()) return MergeCandidates(candidates.upright, min_score);
  return Review(levels, candidates, min_score);
}

std::vector<Face> LearnedFaceDetector::Review(std::span<const PyramidLevel> levels, const Candidates& candidates,
                                              float min_score) const {
  const PyramidLevel& finest = levels.front();
  std::vector<Face> faces = MergeCandidates(candidates.upright, std::min(min_score, Sigmoid(kMinReviewedLogit)));
  std::vector<Face> hints = MergeCandidates(candidates.turned, 0);
  // A picture that is all hints takes a few times as long as another, and no more.
  hints.resize(std::min<size_t>(hints.size(), 8 + finest.size.area() / (CloseUp::kSide * CloseUp::kSide)));
  const int first_hint = static_cast<int>(faces.size());
  faces.insert(faces.end(), hints.begin(), hints.end());

  ParallelFor(static_cast<int>(faces.size()), [&](int i) {
    Face& face = faces[i];
    const bool is_hint = i >= first_hint;
    if (!is_hint && !NeedsSecondLook(face, finest.scale)) return;
    if (std::max(finest.size.width, finest.size.height) > kMaxTileSide) Checkpoint();
    const cv::Point2f down = is_hint ? face.mouth - face.left_eye : cv::Point2f(0, 1);
    std::optional<Face> seen = LookClosely(face.box, down, levels);
    if (is_hint && face.score >= kLikelyScore && ScoreOf(seen) < kSureScore) {
      // The network takes a face that is nearly upside down for one on its side.
      const std::optional<Face> upside_down = LookClosely(face.box, {0, -1}, levels);
      if (ScoreOf(upside_down) > ScoreOf(seen)) seen = upside_down;
    }
    // The two looks err in different ways, so their mean is better than either.
    const float score = Sigmoid((Logit(face.score) + (seen ? Logit(seen->score) : kMinLogit)) / 2);
    face = seen.value_or(face);
    face.score = seen || !is_hint ? score : -1;
  });
  std::erase_if(faces, [&](const Face& face) { return face.score < min_score; });
  return SuppressOverlaps(std::move(faces));
}

std::optional<Face> LearnedFaceDetector::LookClosely(const cv::Rect2f& box, cv::Point2f down,
                                                     std::span<const PyramidLevel> levels) const {
  constexpr double kCosineOfSlightTilt = 0.97;  // 14 degrees.
  const std::optional<Face> seen = FaceIn({box, down}, levels);
  if (ScoreOf(seen) < kLikelyScore) return seen;
  const cv::Point2f axis = TowardsChin(*seen);
  if (axis.dot(down) > kCosineOfSlightTilt * cv::norm(axis) * cv::norm(down)) return seen;
  const std::optional<Face> straightened = FaceIn({box, axis}, levels);
  return ScoreOf(straightened) > seen->score ? straightened : seen;
}

std::optional<Face> LearnedFaceDetector::FaceIn(const CloseUp& close_up, std::span<const PyramidLevel> levels) const {
  const auto fill = [&](cv::Mat& input) { close_up.Draw(levels, input); };
  const cv::Mat outputs = network_.Run({CloseUp::kSide, CloseUp::kSide}, fill, precision_).front();
  constexpr float kWidth = CloseUp::kFaceWidth, kHeight = 1.2F * kWidth;
  const cv::Rect2f expected((CloseUp::kSide - kWidth) / 2, (CloseUp::kSide - kHeight) / 2, kWidth, kHeight);
  std::vector<Face> candidates;
  for (int y = 0; y < outputs.rows; ++y) {
    for (int x = 0; x < outputs.cols; ++x) {
      const auto* output = outputs.ptr<float>(y, x);
      if (output[0] < kMinLogit) continue;
      const Face face = FaceAt(output, CellCentre(x, y));
      if (BoxOverlap(face.box, expected) > 0.3F) candidates.push_back(face);
    }
  }
  if (candidates.empty()) return std::nullopt;
  return close_up.InPicture(MergeCandidates(candidates, 0).front());
}

const LearnedFaceDetector& LearnedFaces(int version) {
  static const PerVersion<LearnedFaceDetector> detectors(kLearnedFacesName, [](const VersionFiles& files) {
    return LearnedFaceDetector(nn::Weights::Parse(files.at(0)).value());
  });
  return detectors.Get(version);
}

}  // namespace fovea
