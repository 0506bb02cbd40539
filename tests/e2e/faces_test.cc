#include "fovea/analyzer.h"
#include "src/media/still/png_writer.h"
#include "src/payload/face.h"
#include "tests/e2e/models_fixture.h"
#include "tests/support/talking_heads.h"

namespace fovea {
namespace {

class FacesCommand : public ModelsCommand {
 protected:
  struct Row {
    std::string image;
    int frame, id;
    Face face;
    std::optional<float> talking;
  };

  std::string Saved(const std::string& name, const cv::Mat3b& picture) const {
    std::filesystem::create_directories((scratch_.path() / name).parent_path());
    WriteFile(scratch_ / name, EncodePng(picture).value());
    return scratch_ / name;
  }

  std::vector<Row> Faces(const Words& arguments, int exit_code = 0) const {
    const Outcome outcome = Fovea(Words{"faces", "--state", state_} + arguments);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err;
    const Words lines = Lines(outcome.out);
    EXPECT_EQ(lines.at(0),
              "image,frame,x,y,w,h,score,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y,id,t,talking");
    std::vector<Row> rows;
    for (size_t i = 1; i < lines.size(); ++i) {
      const Words cells = absl::StrSplit(lines[i], ',');
      const auto at = [&](size_t column) { return std::stof(cells.at(column)); };
      rows.push_back({cells[0], std::stoi(cells[1]), std::stoi(cells[13]),
                      Face{{at(2), at(3), at(4), at(5)}, at(6), {at(7), at(8)}, {at(9), at(10)}, {at(11), at(12)}},
                      cells.at(15).empty() ? std::nullopt : std::optional(at(15))});
    }
    return rows;
  }
};

TEST_F(FacesCommand, ListsAFolderInOrderAndGoesOnAfterABadFile) {
  cv::Mat3b wide = PlainWall({3000, 100});
  const Face small = PastePortrait(wide, {2000, 20}, 64);
  cv::Mat3b filled;
  cv::resize(Portrait()(kPortraitFace.box), filled, {}, 5, 5);
  const std::string wide_file = Saved("in/a.png", wide);
  Saved("in/b.png", PlainWall({1, 1}));
  WriteFile(scratch_ / "in/c.png", "no picture");
  Saved("in/d.png", filled);
  for (const std::string model : {"learned-faces", "rank-order"}) {
    const std::vector<Row> rows = Faces({scratch_ / "in", "--threads", "3", "--model", model}, /*exit_code=*/1);
    ASSERT_EQ(rows.size(), 2) << model;
    EXPECT_EQ(rows[0].image + rows[1].image, "a.pngd.png");
    EXPECT_TRUE(IsSameFace(rows[0].face, small)) << model;
    EXPECT_FALSE(rows[0].talking) << model;
    EXPECT_TRUE(IsSameFace(rows[1].face, MoveFace(kPortraitFace, {5, 5}, -5 * kPortraitFace.box.tl()))) << model;
  }

  ASSERT_EQ(Fovea({"predict", wide_file, "--out", scratch_ / "out"}).exit_code, 0);
  const v1::Prediction prediction = ReadPredictions(scratch_ / "out/a.jsonl").at(0);
  ASSERT_EQ(prediction.faces_size(), 1);
  const Face face = FromProto(prediction.faces(0));
  EXPECT_TRUE(IsSameFace(face, small));
  const cv::Mat3b overlay = DecodeWithFfmpeg(scratch_ / "out/a.overlay.png", wide.size(), 1).at(0);
  const cv::Rect corner(cv::Point(face.box.tl()) - cv::Point(2, 2), cv::Size(4, 4));
  // The box is white with a black rim.
  EXPECT_GT(cv::norm(overlay(corner), wide(corner), cv::NORM_INF), 80);
}

TEST_F(FacesCommand, FollowsAFaceThroughAClip) {
  const std::string clip = scratch_ / "pan.mp4";
  Ffmpeg({"-loop", "1", "-i", SamplePath("astronaut.png"), "-vf", "crop=256:192:64+4*n:36", "-frames:v", "10", clip});
  const std::vector<Row> rows = Faces({clip});
  ASSERT_EQ(rows.size(), 10);
  for (int frame = 0; const Row& row : rows) {
    EXPECT_EQ(row.frame, frame);
    EXPECT_EQ(row.id, 1);
    EXPECT_TRUE(IsSameFace(row.face, MoveFace(kPortraitFace, {1, 1}, cv::Point(80 - 4 * frame++, 0))));
  }
}

TEST_F(FacesCommand, TellsWhichOfTwoMovingMouthsIsHeard) {
  constexpr int kFrames = 75, kRate = 25;
  const std::array mouths = {Syllables(3), Syllables(4)};
  std::string pictures;
  for (int i = 0; i < kFrames; ++i) {
    cv::Mat3b picture = PlainWall({320, 192});
    for (const int side : {0, 1}) DrawHead(picture, 160 * side, {.gap = 9 * mouths[side](1.0 * i / kRate)});
    pictures.append(picture.ptr<char>(), picture.total() * picture.elemSize());
  }
  WriteFile(scratch_ / "pictures", pictures);
  for (const int heard : {0, 1}) {
    const std::vector<float> voice = Voice(mouths[heard], 0, kFrames * kSoundRate / kRate);
    WriteFile(scratch_ / "voice",
              std::string(reinterpret_cast<const char*>(voice.data()), voice.size() * sizeof(float)));
    const std::string clip = scratch_ / fmt::format("{}.mp4", heard);
    Ffmpeg(Words{"-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "320x192", "-i", scratch_ / "pictures"} +
           Words{"-f", "f32le", "-ar", "16000", "-i", scratch_ / "voice", "-pix_fmt", "yuv420p", clip});
    std::array<float, 2> sums{};
    const std::vector<Row> rows = Faces({clip});
    for (const Row& row : rows) sums[row.face.box.x > 160 ? 1 : 0] += row.talking.value();
    EXPECT_GT(sums[heard], 1.4 * sums[1 - heard]) << heard;
    if (heard == 1) continue;

    const auto last_in_library = [&](bool ignore_sound) {
      std::optional<float> talking;
      const auto keep = [&](const Picture& /*picture*/, const Prediction& prediction) {
        talking = prediction.faces.back().talking;
        return absl::OkStatus();
      };
      const auto reader = MediaReader::Open(clip, {.ignore_sound = ignore_sound}).value();
      EXPECT_TRUE(Analyzer::Create({.analyses = {"faces"}})->Run(*reader, keep).ok());
      return talking.value();
    };
    const float without_sound = last_in_library(true);
    EXPECT_NEAR(last_in_library(false), rows.back().talking.value(), 1e-4);
    EXPECT_NEAR(without_sound, Faces({clip, "--ignore-sound"}).back().talking.value(), 1e-4);
    EXPECT_GT(std::abs(without_sound - rows.back().talking.value()), 1e-3);
  }
}

TEST_F(FacesCommand, FollowsAFaceThatLiesOnEitherSide) {
  for (const bool clockwise : {false, true}) {
    const std::string clip = scratch_ / (clockwise ? "right.mp4" : "left.mp4");
    const std::string turn = clockwise ? "transpose=clock" : "transpose=cclock";
    Ffmpeg({"-loop", "1", "-i", SamplePath("astronaut.png"), "-vf", "crop=256:192:64+4*n:36," + turn, "-frames:v", "10",
            clip});
    const auto move = [&](cv::Point2f at) {
      return clockwise ? cv::Point2f(191 - at.y, at.x) : cv::Point2f(at.y, 255 - at.x);
    };
    const std::vector<Row> rows = Faces({clip});
    ASSERT_EQ(rows.size(), 10) << turn;
    for (const Row& row : rows) {
      const Face upright = MoveFace(kPortraitFace, {1, 1}, cv::Point(80 - 4 * row.frame, 0));
      const Face lying = {.box = {move(upright.box.tl()), move(upright.box.br())},
                          .left_eye = move(upright.left_eye),
                          .right_eye = move(upright.right_eye),
                          .mouth = move(upright.mouth)};
      EXPECT_EQ(row.id, 1) << turn;
      EXPECT_TRUE(IsSameFace(row.face, lying)) << turn << " in frame " << row.frame;
      EXPECT_GT(row.face.box.width, row.face.box.height) << turn;
    }
  }
}

TEST_F(FacesCommand, ListsWeakFacesAndExplainsOnRequest) {
  const std::string picture = SamplePath("astronaut.png");
  const std::vector<Row> rows = Faces({picture, "--explain", "--min-score", "0", "--out", scratch_ / "out"});
  ASSERT_GT(rows.size(), 1);
  EXPECT_TRUE(IsSameFace(rows.front().face, MoveFace(kPortraitFace, {1, 1}, {144, 36})));
  EXPECT_LT(rows.back().face.score, 0.5);
  EXPECT_TRUE(ReadFile(scratch_ / "out/astronaut.explain.png").starts_with("\x89PNG"));
  EXPECT_EQ(Fovea({"faces", picture, "--min-score", "2"}).exit_code, 2);
}

TEST_F(FacesCommand, TrainsAVersionFromAFolder) {
  const std::string picture = Saved("set/images/one.png", Portrait());
  const std::string header = "image,x,y,w,h,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y\n";
  const auto train = [&](const std::string& rows) {
    WriteFile(scratch_ / "set/faces.csv", header + rows);
    return Fovea({"train", "faces", scratch_ / "set", "--name", "mine", "--state", state_});
  };
  EXPECT_THAT(train("one.png,34,22,94,118,,,,,,").err, HasSubstr("fill in left_eye_x"));
  EXPECT_THAT(train("two.png,34,22,94,118,59.5,65,102.5,67.5,79.5,109").err, HasSubstr("two.png: there is no such"));
  EXPECT_EQ(train("one.png,34,22,94,118,59.5,65,102.5,67.5,79.5,109").out, "mine@1\n");
  EXPECT_TRUE(IsSameFace(Faces({picture, "--model", "mine"}).at(0).face, kPortraitFace));
  EXPECT_THAT(Succeeds({"show", "mine"}), HasSubstr("a face of 24."));
}

TEST_F(FacesCommand, ServesTheStoredFixture) {
  Succeeds({"import", FOVEA_FIXTURE_DIR "/faces/rank-order.fovea", "--name", "old"});
  EXPECT_TRUE(IsSameFace(Faces({Saved("one.png", Portrait()), "--model", "old", "--min-score", "0"}).at(0).face,
                         kPortraitFace));
}

}  // namespace
}  // namespace fovea
