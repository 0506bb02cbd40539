#include "src/localize/search/landmarks.h"

#include <algorithm>

namespace fovea::localize {
namespace {

float LevelScale(float level) { return std::exp2(level / 2); }

cv::Mat1f LevelImage(const Pyramid& pyramid, int level) {
  const cv::Mat1b& pixels = pyramid[level / 2].pixels;
  if (level % 2 == 0) return pixels;
  const float scale = LevelScale(1);
  return SampleRaster(pixels, scale, cv::Size2f(pixels.size()) / scale);
}

// Each view is a linear map from its pixels to those of the remembered picture.
std::vector<cv::Matx22f> FrontalViews(std::initializer_list<float> levels) {
  std::vector<cv::Matx22f> views;
  for (const float level : levels) views.push_back(Scaling(LevelScale(level)));
  return views;
}

// A slant is the ratio of the two axes: 2 for a wall seen at 60 degrees. The greater it is, the more its direction
// matters. Neighbouring directions take sizes in between each other's.
std::vector<cv::Matx22f> SlantedViews() {
  std::vector<cv::Matx22f> views;
  for (const auto& [slant, directions] : {std::pair(1.7F, 6), std::pair(2.8F, 12)}) {
    const cv::Matx22f squeeze(std::sqrt(slant), 0, 0, 1 / std::sqrt(slant));
    for (int i = 0; i < directions; ++i) {
      const double angle = CV_PI * i / directions;
      const cv::Matx22f slanted = Rotation(cv::Point2d(std::cos(angle), std::sin(angle))) * squeeze;
      for (const float level : {2.5F, 3.5F}) views.push_back(slanted * LevelScale(i % 2 == 0 ? level : level + 0.5F));
    }
  }
  return views;
}

std::vector<cv::Matx22f> ViewsOf(ViewSet set) {
  if (set == kSlanted) return SlantedViews();
  return set == kCommonSizes ? FrontalViews({2, 3, 4, 5}) : FrontalViews({0, 0.5, 1, 1.5, 2.5, 3.5, 4.5, 5.5, 6});
}

void AddLandmarks(const Appearance& appearance, const cv::Matx22f& view, size_t count, Landmarks& landmarks) {
  constexpr int kRange = 14, kHalf = kRange + kDescriptorRadius, kSide = 2 * kHalf;
  static const Grid grid = Grid::Square(kSide);
  const cv::Point2f middle(kHalf - 0.5F, kHalf - 0.5F);
  const OctavePose pose(appearance.octaves, {appearance.centre, view});
  cv::Mat1f image(kSide, kSide);
  pose.Sample(grid.points(), image[0]);
  const cv::Mat1f smooth = SmoothForKeypoints(image);

  std::vector<Keypoint> keypoints =
      DetectKeypoints(smooth, {kDescriptorRadius, kDescriptorRadius, 2 * kRange, 2 * kRange});
  constexpr float kMargin = 4;  // A keypoint nearer than this to the picture's edge may be an artefact of the edge.
  const float margin = kMargin * pose.own.scale();
  const cv::Rect2f known(margin, margin, static_cast<float>(pose.pixels.cols - 1) - 2 * margin,
                         static_cast<float>(pose.pixels.rows - 1) - 2 * margin);
  std::erase_if(keypoints,
                [&](const Keypoint& keypoint) { return !known.contains(pose.own(keypoint.centre - middle)); });
  // Strong keypoints are more repeatable, and near ones say more about the point.
  constexpr float kFalloff = 60;  // Squared pixels.
  for (Keypoint& keypoint : keypoints)
    keypoint.strength *= std::exp(-(keypoint.centre - middle).dot(keypoint.centre - middle) / kFalloff);
  std::ranges::stable_sort(keypoints, std::greater(), &Keypoint::strength);
  keypoints.resize(std::min(keypoints.size(), count));
  for (const Keypoint& keypoint : keypoints) {
    const OrientedDescriptor oriented = Describe(smooth, keypoint.centre);
    landmarks[keypoint.bright].descriptors.push_back(oriented.descriptor);
    landmarks[keypoint.bright].poses.push_back(
        {view * (keypoint.centre - middle), view * Rotation(oriented.direction)});
  }
}

}  // namespace

KeypointIndex IndexKeypoints(const Pyramid& pyramid, int level) {
  const cv::Mat1f smooth = SmoothForKeypoints(LevelImage(pyramid, level));
  const float scale = LevelScale(static_cast<float>(level));
  const cv::Point2f origin = pyramid[level / 2].origin * (1 << level / 2);
  KeypointIndex index;
  for (const Keypoint& keypoint : DetectKeypoints(smooth, {{}, smooth.size()})) {
    const OrientedDescriptor oriented = Describe(smooth, keypoint.centre);
    KeypointList& list = index[keypoint.bright];
    const int slot = static_cast<int>(list.poses.size() % DescriptorBlock::kSize);
    if (slot == 0) list.descriptors.emplace_back();
    list.descriptors.back().Set(slot, oriented.descriptor);
    list.poses.push_back({origin + keypoint.centre * scale, Rotation(oriented.direction) * scale});
  }
  return index;
}

Landmarks FindLandmarks(const Appearance& appearance, ViewSet views) {
  const size_t count_in_view = views == kSlanted ? 3 : 5;
  Landmarks landmarks;
  for (const cv::Matx22f& view : ViewsOf(views)) {
    AddLandmarks(appearance, view, count_in_view, landmarks);
  }
  return landmarks;
}

}  // namespace fovea::localize
