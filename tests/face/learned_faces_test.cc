#include "src/face/learned_faces.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "src/frame/tiled_image.h"
#include "tests/support/footage.h"

namespace fovea {
namespace {

// Read off the picture.
const Face kAstronautsFace{
    .box = {178, 62, 94, 114}, .left_eye = {203, 101}, .right_eye = {246, 103}, .mouth = {223, 146}};

cv::Mat3b SamplePicture(const char* name, cv::Size size) { return DecodeWithFfmpeg(SamplePath(name), size, 1).front(); }

std::vector<Face> SureFaces(const cv::Mat3b& picture, float smallest = 0) {
  return LearnedFaces().Detect(picture, {.min_score = LearnedFaces().default_min_score(), .smallest_face = smallest});
}

void ExpectOnlyFace(const std::vector<Face>& faces, const Face& expected) {
  ASSERT_EQ(faces.size(), 1) << expected.box;
  EXPECT_GT(BoxOverlap(faces[0].box, expected.box), 0.55) << faces[0].box << expected.box;
  for (const auto part : {&Face::left_eye, &Face::right_eye, &Face::mouth}) {
    EXPECT_LT(cv::norm(faces[0].*part - expected.*part), 1 + 0.3 * cv::norm(expected.right_eye - expected.left_eye))
        << expected.box;
  }
}

TEST(LearnedFaces, FindsAFaceOfAnyWidth) {
  for (const int side : {100, 160, 300, 512, 640, 800, 1250}) {
    const float scale = static_cast<float>(side) / 512;
    ExpectOnlyFace(SureFaces(SamplePicture("astronaut.png", {side, side})), MoveFace(kAstronautsFace, {scale, scale}));
  }
}

TEST(LearnedFaces, FindsAFaceThatFillsThePicture) {
  const cv::Rect close(172, 62, 104, 116);
  const cv::Mat3b face = SamplePicture("astronaut.png", {512, 512})(close);
  for (const float scale : {0.4F, 1.F, 1.5F, 2.5F, 4.F, 6.F, 9.F}) {
    cv::Mat3b picture;
    cv::resize(face, picture, {}, scale, scale, cv::INTER_AREA);
    ExpectOnlyFace(SureFaces(picture), MoveFace(kAstronautsFace, {scale, scale}, -scale * cv::Point2f(close.tl())));
  }
}

TEST(LearnedFaces, FindsAFaceThatLeansOrLiesAndTurnsItsLandmarks) {
  const cv::Mat3b upright = SamplePicture("astronaut.png", {512, 512});
  for (const double scale : {0.4, 1.0, 2.5}) {
    for (const double degrees : {-90, -60, -40, 40, 60, 90}) {
      SCOPED_TRACE(testing::Message() << degrees << " degrees at a scale of " << scale);
      cv::Matx23f turn = cv::getRotationMatrix2D_({225, 120}, degrees, scale);
      turn(1, 2) += 100;
      cv::Mat3b picture;
      cv::warpAffine(upright, picture, turn, {448, 448});
      const auto move = [&](cv::Point2f point) { return cv::Point2f(turn * cv::Vec3f(point.x, point.y, 1)); };
      const cv::Point2f half = cv::Point2f(52, 52) * scale, middle = move({225, 119});
      ExpectOnlyFace(SureFaces(picture), {.box = {middle - half, middle + half},
                                          .left_eye = move(kAstronautsFace.left_eye),
                                          .right_eye = move(kAstronautsFace.right_eye),
                                          .mouth = move(kAstronautsFace.mouth)});
    }
  }
}

TEST(LearnedFaces, FindsGrayAndDarkFaces) {
  cv::Mat gray;
  cv::cvtColor(SamplePicture("astronaut.png", {256, 256}), gray, cv::COLOR_BGR2GRAY);
  cv::cvtColor(gray, gray, cv::COLOR_GRAY2BGR);
  for (const double gain : {1.0, 0.3}) ExpectOnlyFace(SureFaces(gray * gain), MoveFace(kAstronautsFace, {0.5F, 0.5F}));
}

TEST(LearnedFaces, FindsEachFaceOnceWhereTilesMeet) {
  const cv::Mat3b one = SamplePicture("astronaut.png", {256, 256})(cv::Rect(60, 0, 101, 128));
  const std::vector<Face> faces = SureFaces(cv::repeat(one, 1, 40));
  std::vector<int> counts(40);
  for (const Face& face : faces) ++counts.at(static_cast<int>(face.mouth.x) / one.cols);
  EXPECT_EQ(counts, std::vector<int>(40, 1));
}

TEST(LearnedFaces, FindsTheSameInAPhotoThatIsConvertedInParts) {
  cv::Mat3b scene = cv::repeat(SamplePicture("astronaut.png", {128, 128}), 4, 14)(cv::Rect(0, 0, 1782, 474)).clone();
  SamplePicture("astronaut.png", {1024, 1024})(cv::Rect(250, 0, 400, 474)).copyTo(scene.colRange(1280, 1680));
  cv::rotate(SamplePicture("astronaut.png", {256, 256}), scene({1024, 218, 256, 256}), cv::ROTATE_90_CLOCKWISE);
  cv::Mat yuv;
  cv::cvtColor(scene, yuv, cv::COLOR_BGR2YCrCb);
  Picture picture = {.format = PixelFormat::kI420, .size = scene.size(), .geometry = {.source_size = scene.size()}};
  cv::split(yuv, picture.planes.data());
  std::swap(picture.planes[1], picture.planes[2]);
  for (const int i : {1, 2}) cv::resize(picture.planes[i], picture.planes[i], scene.size() / 2);

  const std::vector<Face> expected = SureFaces(TiledImage::Of(picture, scene.size())->Whole());
  const std::vector<Face> found = LearnedFaces().DetectInTiles(*TiledImage::Of(picture, scene.size()),
                                                               {.min_score = LearnedFaces().default_min_score()});
  EXPECT_GT(expected.size(), 40);
  EXPECT_EQ(std::ranges::count_if(found, [](const Face& face) { return face.box.width > 150; }), 1);
  EXPECT_EQ(std::ranges::count_if(found, [](const Face& face) { return face.left_eye.x > face.mouth.x + 10; }), 1);
  ASSERT_EQ(found.size(), expected.size());
  for (const Face& face : expected) {
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Face& other) { return BoxOverlap(face.box, other.box) > 0.9; }))
        << face.box;
  }
}

TEST(LearnedFaces, SkipsLevelsBelowTheSmallestFaceAskedFor) {
  ExpectOnlyFace(SureFaces(SamplePicture("astronaut.png", {512, 512}), 70), kAstronautsFace);
  EXPECT_TRUE(SureFaces(SamplePicture("astronaut.png", {128, 128}), 70).empty());
}

TEST(LearnedFaces, FindsNoneWhereThereIsNone) {
  cv::Mat3b noise(200, 300);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  for (const cv::Mat3b& picture : {noise, cv::Mat3b(1, 1, 9), cv::Mat3b(13, 3000, 255), cv::Mat3b(99, 77, cv::Vec3b()),
                                   SamplePicture("cockatoo.mp4", {640, 360})}) {
    EXPECT_TRUE(SureFaces(picture).empty()) << picture.size();
  }
}

TEST(LearnedFaces, Int8AgreesWithFloats) {
  const cv::Mat3b picture = SamplePicture("astronaut.png", {320, 320});
  const std::vector<Face> exact = LearnedFaceDetector(LearnedFaces().weights(), nn::Precision::kFloat)
                                      .Detect(picture, {.min_score = LearnedFaces().default_min_score()});
  ASSERT_EQ(exact.size(), 1);
  const Face rounded = SureFaces(picture).at(0);
  EXPECT_GT(BoxOverlap(rounded.box, exact[0].box), 0.95);
  EXPECT_NEAR(rounded.score, exact[0].score, 0.02);
}

}  // namespace
}  // namespace fovea
