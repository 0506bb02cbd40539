#include "src/face/learned_faces.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "src/base/checkpoint.h"
#include "src/base/parallel.h"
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

using CellOutput = cv::Vec<float, 11>;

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

Face FaceAt(const CellOutput& output, cv::Point2f cell_centre) {
  const auto length = [](float logarithm) { return kUnitPixels * std::exp(std::clamp(logarithm, -3.F, 3.F)); };
  const cv::Size2f size(length(output[3]), length(output[4]));
  const auto point = [&](int i) { return cell_centre + size.width * cv::Point2f(output[i], output[i + 1]); };
  const cv::Point2f half_pixel(0.5F, 0.5F);
  return {.box = {point(1) - cv::Point2f(size) / 2, size},
          .score = 1 / (1 + std::exp(-output[0])),
          .left_eye = point(5) - half_pixel,
          .right_eye = point(7) - half_pixel,
          .mouth = point(9) - half_pixel};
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

// By whole factors of two, which OpenCV does far faster than any other. An odd last row or column is dropped.
cv::Mat3b HalvedLevel(cv::Mat3b picture, int factor) {
  for (; factor > 1; factor /= 2) {
    cv::Mat3b half;
    cv::resize(picture(cv::Rect({}, picture.size() / 2 * 2)), half, picture.size() / 2, 0, 0, cv::INTER_AREA);
    picture = half;
  }
  return picture;
}

}  // namespace

struct LearnedFaceDetector::Level {
  static Level Of(const cv::Mat3b& picture) {
    return {picture.size(), [&picture](cv::Rect part, cv::Mat3b to) { picture(part).copyTo(to); }};
  }

  // Black beyond the picture, as in training.
  void CopyTile(cv::Rect tile, cv::Mat3b to) const {
    const cv::Rect inside = tile & cv::Rect({}, size);
    copy(inside, to(inside - tile.tl()));
    if (inside.width < to.cols) to.colRange(inside.width, to.cols).setTo(0);
    if (inside.height < to.rows) to.rowRange(inside.height, to.rows).setTo(0);
  }

  cv::Size size;
  std::function<void(cv::Rect, cv::Mat3b)> copy;
};

std::vector<Face> LearnedFaceDetector::Candidates(const Level& level) const {
  const std::vector<TileSpan> rows = TileSpans(level.size.height), columns = TileSpans(level.size.width);
  std::vector<std::vector<Face>> by_tile(rows.size() * columns.size());
  ParallelFor(static_cast<int>(by_tile.size()), [&](int i) {
    if (by_tile.size() > 1) Checkpoint();  // The small pictures of saliency models come under a lock.
    const TileSpan &down = rows[i / columns.size()], &across = columns[i % columns.size()];
    const cv::Point corner(across.seen.start, down.seen.start);
    const cv::Rect tile(corner, cv::Size(across.seen.size(), down.seen.size()));
    const cv::Rect owned(across.owned.start, down.owned.start, across.owned.size(), down.owned.size());
    const auto fill = [&](cv::Mat& input) { level.CopyTile(tile, input); };
    const cv::Mat_<CellOutput> outputs = network_.Run(tile.size(), fill, precision_).front();
    for (int y = 0; y < outputs.rows; ++y) {
      for (int x = 0; x < outputs.cols; ++x) {
        if (outputs(y, x)[0] < kMinLogit) continue;
        const cv::Point centre = corner + kCellPixels * cv::Point(x, y) + cv::Point(kCellPixels, kCellPixels) / 2;
        if (owned.contains(centre)) by_tile[i].push_back(FaceAt(outputs(y, x), centre));
      }
    }
  });
  std::vector<Face> faces;
  for (const std::vector<Face>& found : by_tile) faces.insert(faces.end(), found.begin(), found.end());
  return faces;
}

std::vector<Face> LearnedFaceDetector::Detect(const cv::Mat3b& picture, const FaceSearch& search) const {
  const int short_side = std::min(picture.cols, picture.rows);
  if (short_side < kSmallestLevel) return {};
  int scale = 1;
  while (2 * scale * smallest_face() <= search.smallest_face && short_side / (2 * scale) >= kSmallestLevel) scale *= 2;

  const cv::Mat3b finest = HalvedLevel(picture, scale);
  return Search(Level::Of(finest), scale, [&] { return HalvedLevel(finest, kLevelRatio); }, search.min_score);
}

std::vector<Face> LearnedFaceDetector::DetectInTiles(const TiledImage& tiles, const FaceSearch& search) const {
  static_assert(kLevelRatio == 4);
  const auto [short_side, long_side] = std::minmax({tiles.size().width, tiles.size().height});
  if (long_side <= kMaxTileSide || short_side < kSmallestLevel || 2 * smallest_face() <= search.smallest_face) {
    return Detect(tiles.Whole(), search);
  }
  return Search(
      {tiles.size(), std::bind_front(&TiledImage::Convert, &tiles)}, 1, [&] { return tiles.Quartered(); },
      search.min_score);
}

std::vector<Face> LearnedFaceDetector::Search(const Level& finest, int scale, const std::function<cv::Mat3b()>& next,
                                              float min_score) const {
  const int short_side = std::min(finest.size.width, finest.size.height);
  std::vector<Face> candidates, coarse;
  const auto search_finest = [&] {
    for (const Face& face : Candidates(finest)) candidates.push_back(MoveFace(face, cv::Point(scale, scale)));
  };
  const auto search_the_rest = [&] {
    cv::Mat3b level;
    for (int factor = kLevelRatio; short_side / factor >= kSmallestLevel; factor *= kLevelRatio) {
      level = level.empty() ? next() : HalvedLevel(level, kLevelRatio);
      for (const Face& face : Candidates(Level::Of(level))) {
        if (face.box.width >= kNarrowestOnCoarseLevels)
          coarse.push_back(MoveFace(face, scale * cv::Point(factor, factor)));
      }
    }
  };
  // The rest have too few tiles to keep several threads busy by themselves.
  ParallelFor(2, [&](int part) { part == 0 ? search_finest() : search_the_rest(); });
  candidates.insert(candidates.end(), coarse.begin(), coarse.end());

  std::vector<Face> faces;
  std::ranges::copy_if(candidates, std::back_inserter(faces),
                       [&](const Face& face) { return face.score >= min_score; });
  faces = SuppressOverlaps(std::move(faces));
  AverageWithNeighbours(candidates, faces);
  return faces;
}

const LearnedFaceDetector& LearnedFaces(int version) {
  static const PerVersion<LearnedFaceDetector> detectors(kLearnedFacesName, [](const VersionFiles& files) {
    return LearnedFaceDetector(nn::Weights::Parse(files.at(0)).value());
  });
  return detectors.Get(version);
}

}  // namespace fovea
