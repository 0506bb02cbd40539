#include "client/head/watcher.h"
#include "fovea/client/client.h"
#include "fovea/client/models.h"
#include "src/wire/motor_map.h"
#include "tests/server/fixture.h"
#include "tests/support/ball_scene.h"
#include "tests/support/exports.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

class Deciding : public testing::Test {
 protected:
  std::unique_ptr<Server> StartServer() const {
    return Server::Start({.listen = address_, .workers = 2, .state = scratch_ / "state"}).value();
  }

  // This many degrees for half the view's width.
  void AddLinearMap(double degrees) const {
    const MotorMap map{HeadOptions().Describe(), SparseMap({{1, 0, 0, {degrees, 0}}, {0, 1, 0, {0, -degrees}}}, {})};
    std::string file =
        ExportOf({{.id = {"source", 1}, .card = {.kind = "motor-map"}}, ToProto(map).SerializeAsString()});
    v1::ImportModelRequest::Open open;
    open.set_name("head");
    ASSERT_OK(ImportModel(connection_, open, [&] { return std::exchange(file, ""); }));
  }

  static v1::PredictRequest::Open ForFaces(const std::string& motor_map = "") {
    v1::PredictRequest::Open open;
    open.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
    open.mutable_options()->mutable_decision()->set_motor_map(motor_map);
    return open;
  }

  static v1::Frame PortraitFrame(uint32_t index, const std::optional<HeadState>& head, cv::Size size = {256, 192}) {
    cv::Mat3b picture = PlainWall(size);
    PastePortrait(picture, {150, 20}, 90);
    v1::Frame frame = FrameOf(picture, index);
    if (head) *frame.mutable_head() = ToProto(*head);
    return frame;
  }

  static v1::GazeDecision Ask(PredictStream& stream, v1::Frame frame) {
    stream.Send(std::move(frame));
    return stream.Receive().value().value().decision();
  }

  const ScratchFolder scratch_;
  const std::string address_ = "unix:" + (scratch_ / "socket");
  std::unique_ptr<Server> server_ = StartServer();
  const Connection connection_ = Connection::To(address_);
};

TEST_F(Deciding, TurnsFromAFaceToABallToARememberedPointAndHoldsOnABlankFrame) {
  constexpr int kPointFrom = 50, kBlankFrom = 54;
  const BallFootage footage({.frame_rate = 20, .throws = {{.start = 0.3, .velocity = {200, -150}}}, .clutter = 0});
  const cv::Mat3b cat = DecodeWithFfmpeg(SamplePath("chelsea.png"), {180, 120}, 1).at(0);
  std::vector<v1::Frame> frames;
  cv::Mat3b picture;
  for (int i = 0; i < kBlankFrom; ++i) {
    picture = footage.Render(i);
    PastePortrait(picture, {420, 0}, 110);
    if (i >= kPointFrom) cat.copyTo(picture({{180, 0}, cat.size()}));
    frames.push_back(FrameOf(picture, i));
  }
  // A blank frame may be a flash, so the point is given up only after a while.
  for (int i = kBlankFrom; i < kBlankFrom + 12; ++i) frames.push_back(FrameOf(PlainWall(picture.size()), i));
  v1::MemorizeRequest request;
  request.add_points()->set_x(270);
  request.mutable_points(0)->set_y(60);
  v1::PredictRequest::Open open = ForFaces();
  open.mutable_options()->add_analyses(v1::ANALYSIS_BALLS);
  *open.mutable_options()->mutable_remembered()->mutable_remembered() =
      Memorize(connection_, Picture::FromMat(picture), request)->remembered();

  const std::vector<v1::Prediction> answers = Exchange(*PredictStream::Open(connection_, open).value(), frames);
  std::vector<v1::GazeReason> reasons;
  int ahead_of_the_ball = 0;
  for (const v1::Prediction& answer : answers) {
    const v1::GazeDecision& decision = answer.decision();
    if (reasons.empty() || reasons.back() != decision.reason()) reasons.push_back(decision.reason());
    EXPECT_EQ(decision.face(), decision.reason() == v1::GAZE_REASON_FACE ? answer.faces(0).id() : 0);
    if (decision.has_ball() && !decision.waiting() && answer.balls(0).gaze_phase() == v1::GAZE_PHASE_WAIT) {
      EXPECT_NEAR(decision.y(), footage.BouncesOf(0).front().centre.y, 8);
      ++ahead_of_the_ball;
    }
  }
  EXPECT_THAT(reasons, testing::ElementsAre(v1::GAZE_REASON_FACE, v1::GAZE_REASON_BALL, v1::GAZE_REASON_REMEMBERED,
                                            v1::GAZE_REASON_HOLD));
  EXPECT_GT(ahead_of_the_ball, 3);
  EXPECT_NEAR(answers.back().decision().x(), 270, 1);
  EXPECT_NEAR(answers.back().decision().y(), 60, 1);
}

TEST_F(Deciding, AsksForEachMoveOnceAndWithThePinnedMapThoughTheServerRestarts) {
  AddLinearMap(10);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection_, ForFaces("head")));
  EXPECT_EQ(*stream->info().models().rbegin(), "head@1");
  AddLinearMap(5);
  const auto restart = [&] {
    server_.reset();
    server_ = StartServer();
  };
  const HeadState at_rest{.stopped_seconds = -1};
  const v1::GazeDecision first = Ask(*stream, PortraitFrame(0, at_rest));
  EXPECT_EQ(first.saccade().move().number(), 1);
  EXPECT_NEAR(first.saccade().move().by().pan(), 10 * (first.x() - 127.5) / 128, 1e-4);
  EXPECT_NEAR(first.saccade().move().by().tilt(), 10 * (95.5 - first.y()) / 128, 1e-4);

  const HeadState stopped{.last_move = 1, .stopped_seconds = 0.21};
  const std::vector<HeadState> unsettled = {at_rest, at_rest, {.moving = true}, stopped};
  for (uint32_t index = 1; const HeadState& head : unsettled) {
    if (index == 2) restart();
    EXPECT_EQ(Ask(*stream, PortraitFrame(index++, head)).saccade().hold(), v1::SaccadeDecision::HOLD_UNSETTLED);
  }
  restart();
  stream->Send(PortraitFrame(5, stopped));
  const v1::Prediction second = stream->Receive().value().value();
  EXPECT_EQ(second.decision().face(), second.faces(0).id());
  EXPECT_EQ(second.decision().saccade().move().number(), 2);
  EXPECT_NEAR(second.decision().saccade().move().by().pan(), first.saccade().move().by().pan(), 0.2);
}

TEST_F(Deciding, GivesNoMoveThatItCannotStandBehind) {
  AddLinearMap(10);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection_, ForFaces("head")));
  const auto error = [&](v1::Frame frame) { return FromProto(Ask(*stream, std::move(frame)).saccade_error()); };
  EXPECT_THAT(error(PortraitFrame(0, std::nullopt)), StatusIs(Code::kInvalidArgument, "fixed_camera"));
  EXPECT_THAT(error(PortraitFrame(1, HeadState{.position = {NAN, 0}})), StatusIs(Code::kInvalidArgument, "finite"));
  EXPECT_THAT(error(PortraitFrame(2, HeadState(), {320, 180})), StatusIs(Code::kInvalidArgument, "256x192"));
  EXPECT_EQ(Ask(*stream, PortraitFrame(3, HeadState{.position = {44, 0}})).saccade().move().by().pan(), 1);

  const v1::GazeDecision still =
      PredictImage(connection_, PortraitFrame(0, std::nullopt, {512, 192}), ForFaces("head").options())->decision();
  EXPECT_NEAR(still.saccade().move().by().pan(), 10 * (still.x() - 255.5) / 256, 1e-4);
  EXPECT_EQ(still.saccade().move().number(), 0);

  const auto refusal = [&](const auto& change) {
    v1::PredictRequest::Open open = ForFaces("head");
    change(*open.mutable_options()->mutable_decision());
    return PredictStream::Open(connection_, open).status();
  };
  using Options = v1::DecisionOptions;
  EXPECT_THAT(refusal([](Options& o) { o.set_motor_map("learned"); }), StatusIs(Code::kInvalidArgument, "motor map"));
  EXPECT_THAT(refusal([](Options& o) { o.set_target(0); }), StatusIs(Code::kInvalidArgument, "0 remembered points"));
  EXPECT_THAT(refusal([](Options& o) { *o.mutable_device() = ToProto(HeadOptions{.reversed = {true}}.Describe()); }),
              StatusIs(Code::kFailedPrecondition, "sign"));
}

TEST_F(Deciding, BringsAHeadWithLateFramesToRestOnAFace) {
  AddLinearMap(16);
  cv::Mat3b scene = BallFootage({.size = {512, 384}, .clutter = 200}).Render(0);
  const Face face = PastePortrait(scene, {290, 95}, 80);
  ASSERT_OK_AND_ASSIGN(Watcher watcher,
                       Watcher::Start(connection_, ForFaces("head").options(), {.latency_seconds = 0.3},
                                      ScreenFor({}, scene.size(), 2), /*seed=*/1));
  std::vector<WatchedFrame> glances;
  for (int i = 0; i < 50; ++i) {
    const v1::Prediction& answer =
        glances.emplace_back(watcher.Watch({Picture::FromMat(scene), std::chrono::milliseconds(40) * i}).value())
            .prediction;
    EXPECT_NE(answer.frame().reset(), v1::RESET_CUT);
    EXPECT_EQ(answer.decision().face(), 1) << i;
  }
  EXPECT_EQ(glances[30].pose, glances.back().pose);
  const cv::Point2d nose = (face.left_eye + face.right_eye + face.mouth) / 3;
  EXPECT_LT(cv::norm(watcher.InVideo({127.5, 95.5}, glances.back().pose) - nose), 10);
}

}  // namespace
}  // namespace fovea
