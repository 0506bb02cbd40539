#include "src/text/text_finder.h"

#include <set>

#include <gmock/gmock.h>

#include "tests/text/lettering.h"

namespace fovea {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

// Returns the detections that the test has set.
class ScriptedTextDetector : public TextDetector {
 public:
  std::vector<TextLine> Detect(const cv::Mat1b& /*picture*/, float min_score) const override {
    ++searches;
    std::vector<TextLine> lines = answer;
    std::erase_if(lines, [&](const TextLine& line) { return line.score < min_score; });
    return lines;
  }
  float smallest_line() const override { return 8; }
  float default_min_score() const override { return 0.7F; }

  std::vector<TextLine> answer;
  mutable int searches = 0;
};

// At 20 frames a second, so that every fifth is a keyframe. The ground behind the text moves.
class TextFinderTest : public testing::Test {
 protected:
  TextFinderTest() {
    cv::Mat3b blotches(24, 120);
    cv::RNG(1).fill(blotches, cv::RNG::UNIFORM, 0, 200);
    cv::resize(blotches, ground_, {}, 16, 16, cv::INTER_CUBIC);
    picture_ = ground_(cv::Rect(0, 0, 640, 360)).clone();
  }

  // The detector sees it exactly, unless the test changes its answer.
  cv::Rect2f Show(const std::string& words, cv::Point origin, float score = 0.95F) {
    const cv::Rect2f box = Letter(picture_, words, origin, 0.7);
    if (!box.empty()) detector_.answer.push_back({.box = box, .score = score});
    return box;
  }

  std::vector<TextLine> Next() {
    const Timestamp time = std::chrono::milliseconds(50) * frames_++;
    window_ = window_.Advance(std::make_shared<const Frame>(Picture::FromMat(picture_), time, finder_.detail()));
    TextFinder::Work work = finder_.Plan(window_);
    finder_.Measure(window_, work);
    std::vector<TextLine> lines = finder_.Update(window_, work);
    picture_ = ground_(cv::Rect(7 * frames_, 0, 640, 360)).clone();
    detector_.answer.clear();
    return lines;
  }

  ScriptedTextDetector detector_;
  TextFinder finder_{detector_, {}};
  FrameWindow window_;
  cv::Mat3b ground_, picture_;
  int frames_ = 0;
};

TEST_F(TextFinderTest, ACaptionKeepsItsIdAndItsExactBoxThroughNoiseAndAMiss) {
  cv::RNG random(2);
  for (int frame = 0; frame < 40; ++frame) {
    const cv::Rect2f box = Show("Nobody knew where they had gone", {120, 320});
    if (frame > 0) detector_.answer[0].box += cv::Point2f(random.uniform(-4.F, 4.F), random.uniform(-2.F, 2.F));
    if (frame == 20) detector_.answer.clear();
    const std::vector<TextLine> lines = Next();
    ASSERT_THAT(lines, SizeIs(1)) << frame;
    EXPECT_EQ(lines[0].id, 1);
    EXPECT_EQ(lines[0].box, box) << frame;
  }
  EXPECT_EQ(detector_.searches, 8);
}

TEST_F(TextFinderTest, OtherWordsInThePlaceAreAnotherLineAtOnceAndNoneOutlastsItsWords) {
  for (int frame = 0; frame < 28; ++frame) {
    if (frame < 23) Show(frame < 12 ? "Nobody knew where they went" : "It rained for the whole week", {120, 320});
    const std::vector<TextLine> lines = Next();
    ASSERT_THAT(lines, SizeIs(frame < 23 ? 1 : 0)) << frame;
    for (const TextLine& line : lines) EXPECT_EQ(line.id, frame < 12 ? 1 : 2) << frame;
  }
}

TEST_F(TextFinderTest, FollowsCreditsOutOfThePicture) {
  for (int frame = 0; frame < 30; ++frame) {
    const cv::Rect2f box = Show("Directed by somebody", {200, 150 - 7 * frame});
    const std::vector<TextLine> lines = Next();
    if (box.empty()) {
      EXPECT_THAT(lines, IsEmpty()) << frame;
    } else if (box.y > 0) {
      ASSERT_THAT(lines, SizeIs(1)) << frame;
      EXPECT_EQ(lines[0].id, 1);
      EXPECT_EQ(lines[0].box, box) << frame;
    }
  }
}

TEST_F(TextFinderTest, ATickerIsOneLineThatStaysInItsWindow) {
  const cv::Rect window(100, 320, 440, 36);
  for (int frame = 0; frame < 40; ++frame) {
    picture_(window) = cv::Vec3b::all(20);
    Letter(picture_(window), "Markets close higher as talks resume; storms are expected along the coast by Friday",
           {-9 * frame, 25}, 0.7);
    detector_.answer = {{.box = {100, 329, 440, 21}, .score = 0.95F}};
    const std::vector<TextLine> lines = Next();
    ASSERT_THAT(lines, SizeIs(1)) << frame;
    EXPECT_EQ(lines[0].id, 1);
    if (frame >= 5) {
      EXPECT_EQ(lines[0].box, cv::Rect2f(100, 329, 440, 21)) << frame;
    }
  }
}

TEST_F(TextFinderTest, ADoubtfulLineIsListedOnlyWhileItIsFoundAgain) {
  for (int frame = 0; frame < 40; ++frame) {
    Show("Found twice", {50, 100}, frame == 5 || frame == 10 ? 0.75F : 0);
    Show("Found three times", {50, 200}, frame >= 5 && frame <= 15 ? 0.75F : 0);
    EXPECT_THAT(Next(), SizeIs(frame >= 15 && frame < 25 ? 1 : 0)) << frame;
  }
}

TEST_F(TextFinderTest, PiecesOfAKnownLineAreThatLine) {
  for (int frame = 0; frame < 20; ++frame) {
    const cv::Rect2f box = Show("Nobody knew where they had gone", {120, 320});
    const cv::Rect2f left(box.x, box.y, 100, box.height), right(box.x + 130, box.y, box.width - 130, box.height);
    if (frame > 0) detector_.answer = {{.box = left, .score = 0.9F}, {.box = right, .score = 0.9F}};
    const std::vector<TextLine> lines = Next();
    ASSERT_THAT(lines, SizeIs(1)) << frame;
    EXPECT_EQ(lines[0].box, box);
  }
}

TEST_F(TextFinderTest, ListsLinesFromTheTopAndGivesANewShotNewIds) {
  std::set<uint32_t> ids;
  for (int shot = 0; shot < 2; ++shot) {
    window_ = {};
    const cv::Rect2f low = Show("The lower line", {50, 200}), high = Show("The upper line", {300, 100});
    const std::vector<TextLine> lines = Next();
    EXPECT_THAT(lines, testing::ElementsAre(testing::Field(&TextLine::box, high), testing::Field(&TextLine::box, low)));
    for (const TextLine& line : lines) ids.insert(line.id);
  }
  EXPECT_THAT(ids, SizeIs(4));
}

TEST_F(TextFinderTest, SmallerLinesNeedMoreDetailUpToALimit) {
  EXPECT_EQ(finder_.detail(), Detail::k704);
  EXPECT_EQ(TextFinder(detector_, {.smallest_line = 0.012F}).detail(), Detail::k704);
  EXPECT_EQ(TextFinder(detector_, {.smallest_line = 0.01F}).detail(), Detail::k1408);
  EXPECT_EQ(TextFinder(detector_, {.smallest_line = 0.002F}).detail(), Detail::k5632);
  EXPECT_TRUE(TextFinderOptions{.smallest_line = 0.002F}.Validate().ok());
  for (const float bad : {-1.F, 1.5F, std::nanf("")}) {
    EXPECT_FALSE(TextFinderOptions{.smallest_line = bad}.Validate().ok());
    EXPECT_FALSE(TextFinderOptions{.min_score = bad}.Validate().ok());
  }
}

}  // namespace
}  // namespace fovea
