#include "fovea/client/client.h"
#include "src/payload/points.h"
#include "tests/server/model_fixture.h"
#include "tests/support/media_kinds.h"
#include "tests/support/packets.h"
#include "tests/support/warps.h"

namespace fovea {
namespace {

class Localization : public ModelServiceTest {
 protected:
  static v1::MemorizeRequest AstronautRequest(const std::string& name) {
    v1::MemorizeRequest request;
    request.set_name(name);
    for (const cv::Point2f position : kAstronautPoints) {
      v1::MemorizeRequest::Point& point = *request.add_points();
      point.set_x(position.x);
      point.set_y(position.y);
    }
    request.mutable_points(0)->set_label("eye");
    return request;
  }

  absl::StatusOr<v1::MemorizeResponse> Remember(const v1::MemorizeRequest& request) const {
    return Memorize(connection(), Picture::FromMat(Astronaut()), request);
  }

  static v1::LocateRequest::Open Named(const std::string& name) {
    v1::LocateRequest::Open open;
    open.mutable_search()->set_name(name);
    return open;
  }

  v1::LocateRequest::Open Inline() const {
    v1::LocateRequest::Open open;
    *open.mutable_search()->mutable_remembered() = Remember(AstronautRequest("")).value().remembered();
    return open;
  }

  std::vector<v1::FramePoints> Answers(const v1::LocateRequest::Open& open,
                                       const std::vector<v1::Frame>& frames) const {
    return Exchange(*LocateStream::Open(connection(), open).value(), frames);
  }

  static double Miss(const v1::LocatedPoint& point, cv::Point2f truth) {
    return point.found() ? cv::norm(cv::Point2f(point.x(), point.y()) - truth) : INFINITY;
  }

  static KnownWarp WarpOf(int frame) { return {.degrees = 4.0 * frame, .zoom = 0.9, .shift = {2.0 * frame, 0}}; }

  static std::vector<v1::Frame> TurningAstronaut() {
    std::vector<v1::Frame> frames;
    for (int i = 0; i < 6; ++i) frames.push_back(FrameOf(WarpOf(i)(Astronaut()), i));
    return frames;
  }
};

TEST_F(Localization, StoredPointsSurviveARestartAndAnswerAsInlineOnesOnAnyWorkers) {
  EXPECT_EQ(Remember(AstronautRequest("suit")).value().version().version(), 1);
  std::vector<v1::Frame> frames = TurningAstronaut();
  frames[3].clear_content();
  const std::vector<v1::FramePoints> inlined = Answers(Inline(), frames);
  server_.emplace(ServerLimits(), /*workers=*/1, state_);
  const std::vector<v1::FramePoints> stored = Answers(Named("suit"), frames);
  ASSERT_EQ(stored.size(), frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    EXPECT_EQ(stored[i].SerializeAsString(), inlined.at(i).SerializeAsString());
    EXPECT_EQ(stored[i].points_size(), i == 3 ? 0 : kAstronautPoints.size());
    for (const v1::LocatedPoint& point : stored[i].points()) {
      EXPECT_LT(Miss(point, WarpOf(i)(cv::Point2f(point.remembered_x(), point.remembered_y()))), 0.5);
    }
  }
  EXPECT_EQ(stored[0].points(0).label(), "eye");
}

TEST_F(Localization, PredictAddsThePointsAndKeepsItsMaps) {
  ASSERT_OK(Remember(AstronautRequest("suit")));
  cv::Mat1b large;
  cv::resize(Astronaut(), large, {1536, 1536});
  v1::PredictRequest::Open open;
  open.mutable_options()->mutable_model()->set_name("achanta");
  open.mutable_options()->mutable_remembered()->set_name("suit");
  const auto with_points = PredictStream::Open(connection(), open).value(), plain = server_->Open("achanta");
  EXPECT_EQ(with_points->info().long_side(), 704);
  EXPECT_EQ(plain->info().long_side(), 352);
  EXPECT_THAT(with_points->info().models(), testing::ElementsAre("achanta@1", "suit@1"));

  with_points->Send({Picture::FromMat(large)}, 0);
  plain->Send({Picture::FromMat(large)}, 0);
  const v1::Prediction answer = with_points->Receive().value().value();
  EXPECT_TRUE(answer.map().values() == plain->Receive().value()->map().values());
  EXPECT_LT(Miss(answer.points(2), kAstronautPoints[2] * 3 + cv::Point2f(1, 1)), 1);
  EXPECT_EQ(PredictImage(connection(), FrameOf(large), open.options()).value().SerializeAsString(),
            answer.SerializeAsString());
}

TEST_F(Localization, StillsAndPacketsKeepTheirDetailOnTheServer) {
  v1::Frame still, packet;
  still.set_still(ReadFile(Convert(SamplePath("astronaut.png"), "-vf scale=1024:1024", scratch_ / "a.jpg")));
  const PacketClip clip = DemuxClip(
      Convert(SamplePath("astronaut.png"), "-vf scale=1024:1024 -c:v libx264 -pix_fmt yuv420p", scratch_ / "a.mkv"));
  packet.mutable_packet()->set_codec(v1::VIDEO_CODEC_H264);
  packet.mutable_packet()->set_extradata(clip.extradata);
  packet.mutable_packet()->set_data(clip.packets.at(0).bytes);
  v1::LocateRequest::Open open = Inline();
  open.add_distance_images(2);
  const std::vector<v1::FramePoints> answers = Answers(open, {still, packet});
  ASSERT_EQ(answers.size(), 2);
  for (const v1::FramePoints& answer : answers) {
    const cv::Mat1b image = FromProto(answer.distance_images(0)).value();
    EXPECT_EQ(image.size(), cv::Size(704, 704));
    cv::Point brightest;
    cv::minMaxLoc(image, nullptr, nullptr, nullptr, &brightest);
    EXPECT_LT(Miss(answer.points(2), cv::Point2f(brightest) * 1024 / 704), 3);
  }
}

TEST_F(Localization, ABadMemorizeNamesItsCauseAndStoresNothing) {
  const auto refusal = [&](const auto& spoil) {
    v1::MemorizeRequest request = AstronautRequest("suit");
    spoil(request);
    return Remember(request).status();
  };
  constexpr Code kInvalid = Code::kInvalidArgument;
  EXPECT_THAT(refusal([](auto& r) { r.clear_points(); }), StatusIs(kInvalid, "no points"));
  EXPECT_THAT(refusal([](auto& r) { r.mutable_points(1)->set_x(NAN); }), StatusIs(kInvalid, "points[1]"));
  EXPECT_THAT(refusal([](auto& r) { r.mutable_points(0)->set_label("a\x1b[0m"); }), StatusIs(kInvalid, "control"));
  EXPECT_THAT(refusal([](auto& r) { r.mutable_sensor()->set_uniform_share(2); }), StatusIs(kInvalid, "uniform_share"));
  EXPECT_THAT(connection().Call<v1::MemorizeResponse>(AstronautRequest("suit")), StatusIs(kInvalid, "no content"));
  Restart({.points = 5});
  EXPECT_THAT(refusal([](auto&) {}), StatusIs(Code::kResourceExhausted, "6 points; the limit is 5"));
  EXPECT_THAT(GetModel(connection(), "suit"), StatusIs(Code::kNotFound, "suit"));
}

TEST_F(Localization, ABadOpenNamesItsCause) {
  const v1::LocateRequest::Open good = Inline();
  const auto refusal = [&](const auto& spoil) {
    v1::LocateRequest::Open open = good;
    spoil(open);
    return LocateStream::Open(connection(), open).status();
  };
  constexpr Code kInvalid = Code::kInvalidArgument;
  EXPECT_THAT(refusal([](auto& o) { o.clear_search(); }), StatusIs(kInvalid, "no points"));
  EXPECT_THAT(refusal([](auto& o) { o = Named("gbvs"); }), StatusIs(kInvalid, "choose remembered points"));
  EXPECT_THAT(refusal([](auto& o) { o = Named("absent"); }), StatusIs(Code::kNotFound, "absent"));
  EXPECT_THAT(refusal([](auto& o) { o.add_distance_images(6); }), StatusIs(kInvalid, "end at 5"));
  EXPECT_THAT(refusal([](auto& o) { o.mutable_search()->set_min_confidence(NAN); }), StatusIs(kInvalid, "from 0 to 1"));
  Restart({.points = 5});
  EXPECT_THAT(refusal([](auto&) {}), StatusIs(Code::kResourceExhausted, "--max-points"));
}

TEST_F(Localization, AnImportRefusesPointsThatDoNotFitTogether) {
  const v1::RememberedPoints good = Inline().search().remembered();
  const auto import = [&](const auto& spoil) {
    v1::RememberedPoints points = good;
    spoil(*points.mutable_points(1));
    return Import("copy", ExportOf({{.id = {"source", 1}, .card = {.kind = "points"}}, points.SerializeAsString()}));
  };
  constexpr Code kInvalid = Code::kInvalidArgument;
  EXPECT_THAT(import([](auto& p) { p.mutable_octaves()->RemoveLast(); }), StatusIs(kInvalid, "points[1]: it has 4"));
  EXPECT_THAT(import([](auto& p) { p.mutable_octaves(2)->set_width(64); }), StatusIs(kInvalid, "bytes"));
  EXPECT_THAT(import([](auto& p) { p.mutable_octaves(0)->set_left(~0U); }), StatusIs(kInvalid, "does not hold"));
  EXPECT_THAT(import([](auto& p) { p.set_view_x(INFINITY); }), StatusIs(kInvalid, "coordinate"));
  EXPECT_THAT(import([](auto& p) { p.set_acuity(0); }), StatusIs(kInvalid, "acuity"));
  EXPECT_THAT(import([](auto& p) { p.GetReflection()->MutableUnknownFields(&p)->AddVarint(99, 1); }),
              StatusIs(Code::kFailedPrecondition, "newer fovea"));
  EXPECT_OK(import([](auto&) {}));
}

}  // namespace
}  // namespace fovea
