#include "src/text/learned_text.h"

#include <gmock/gmock.h>

#include "tests/support/footage.h"
#include "tests/text/lettering.h"

namespace fovea {
namespace {

std::vector<TextLine> LinesIn(const cv::Mat1b& picture) {
  return LearnedText().Detect(picture, LearnedText().default_min_score());
}

cv::Mat1b GrayPhotograph(std::string_view name) {
  cv::Mat1b gray;
  cv::cvtColor(DecodeWithFfmpeg(SamplePath(name), {640, 360}, 1).at(0), gray, cv::COLOR_BGR2GRAY);
  return gray;
}

void ExpectFindsJust(const cv::Mat1b& picture, const std::vector<cv::Rect2f>& written) {
  const std::vector<TextLine> lines = LinesIn(picture);
  EXPECT_EQ(lines.size(), written.size());
  for (const cv::Rect2f& box : written) {
    EXPECT_TRUE(std::ranges::any_of(lines, [&](const TextLine& line) { return OverlapOf(line.box, box) > 0.6F; }))
        << box;
  }
}

TEST(LearnedText, FindsOutlinedCaptionsAndNothingElseOnPhotographs) {
  for (const std::string_view name : {"chelsea.png", "cockatoo.mp4"}) {
    const cv::Mat1b picture = GrayPhotograph(name);
    ExpectFindsJust(picture, {});
    ExpectFindsJust(picture, {Letter(picture, "Nobody knew where they", {150, 300}, 0.8, 255, /*outline=*/true),
                              Letter(picture, "had gone by morning.", {175, 330}, 0.8, 255, /*outline=*/true)});
  }
}

TEST(LearnedText, KeepsTheRowsAndColumnsOfASlideApart) {
  const cv::Mat1b slide(360, 640, 245);
  std::vector<cv::Rect2f> written = {Letter(slide, "Quarterly figures", {30, 60}, 1.3, 20)};
  for (int y = 120; y < 300; y += 17) {
    for (const int x : {30, 330})
      written.push_back(Letter(slide, "Shipping grew by " + std::to_string(y), {x, y}, 0.45, 20));
  }
  ExpectFindsJust(slide, written);
}

TEST(LearnedText, GivesATitleOfAnySizeOneBox) {
  for (const double scale : {0.5, 1.0, 2.0, 2.6, 3.5, 5.0, 7.0}) {
    SCOPED_TRACE(scale);
    const cv::Mat1b picture(396, 704, 30);
    ExpectFindsJust(picture, {Letter(picture, "NEWS", {40, 270}, scale)});
  }
}

TEST(LearnedText, FindsEachLineOfATallPictureOnceWhereverItsBandsMeet) {
  const cv::Mat1b page(1701, 403, 255);
  std::vector<cv::Rect2f> written;
  for (int y = 54; y < page.rows; y += 40) written.push_back(Letter(page, "Reading on, page by page", {20, y}, 0.7, 0));
  ExpectFindsJust(page, written);
}

TEST(LearnedText, KeepsTheBestOfTooManyLines) {
  const cv::Mat1b page(1000, 900, 255);
  for (int y = 20; y < page.rows; y += 22) {
    for (int x = 10; x < 800; x += 125) Letter(page, "Paragraph", {x, y}, 0.5, 0);
  }
  const std::vector<TextLine> lines = LinesIn(page);
  EXPECT_EQ(lines.size(), kMaxTextLines);
  EXPECT_TRUE(std::ranges::is_sorted(lines, std::greater(), &TextLine::score));
}

TEST(LearnedText, FindsNothingInFencesNoiseOrSlivers) {
  cv::Mat1b picture(360, 640, 170);
  for (int x = 20; x < 620; x += 9) picture(cv::Rect(x, 100, 3, 24)) = 30;
  for (int x = 20; x < 600; x += 26) cv::rectangle(picture, cv::Rect(x, 200, 16, 20), 30, 2);
  EXPECT_THAT(LinesIn(picture), testing::IsEmpty());
  cv::RNG(1).fill(picture, cv::RNG::UNIFORM, 0, 256);
  for (const cv::Size size : {picture.size(), {1, 1}, {639, 3}, {2, 359}, {67, 65}})
    EXPECT_THAT(LinesIn(picture(cv::Rect({}, size))), testing::IsEmpty()) << size;
}

}  // namespace
}  // namespace fovea
