#include "client/head/simulation.h"
#include "src/wire/motor_map.h"
#include "tests/server/model_fixture.h"

namespace fovea {
namespace {

class SaccadeServiceTest : public ModelServiceTest {
 protected:
  static v1::CalibrateRequest::Open Opening() {
    v1::CalibrateRequest::Open open;
    *open.mutable_device() = ToProto(HeadOptions().Describe());
    return open;
  }

  // Ten degrees for half the width.
  static v1::MotorMap LinearMap() {
    return ToProto(MotorMap{HeadOptions().Describe(), SparseMap({{1, 0, 0, {10, 0}}, {0, 1, 0, {0, -10}}}, {})});
  }

  absl::Status ImportMap(const v1::MotorMap& map, const std::string& more = "") const {
    return Import("head",
                  ExportOf({{.id = {"source", 1}, .card = {.kind = "motor-map"}}, map.SerializeAsString() + more}))
        .status();
  }

  double PanOf(const std::string& map) const {
    return CommandStream::Open(connection(), map)->Decide({1, cv::Point2d(191.5, 95.5)})->move().by().pan();
  }
};

TEST_F(SaccadeServiceTest, CalibratesThroughTheLocaliserWithBothSensors) {
  const cv::Mat3b scene = ReadScene(SamplePath("astronaut.png"), {}).value();
  for (const bool log_polar : {false, true}) {
    ASSERT_OK_AND_ASSIGN(Simulation simulation,
                         Simulation::Start(connection(), scene, {.head = {.log_polar = log_polar}}));
    EXPECT_LT(simulation.Evaluate()->direct_percent, 3);
    ASSERT_OK(simulation.RunUntil(120));
    EXPECT_GE(simulation.Evaluate()->direct_percent, 98);
  }
}

TEST_F(SaccadeServiceTest, GivesUpOnABlankWall) {
  ASSERT_OK_AND_ASSIGN(Simulation simulation, Simulation::Start(connection(), cv::Mat3b(9, 9, {128, 128, 128}), {}));
  EXPECT_THAT(simulation.RunUntil(50), StatusIs(Code::kFailedPrecondition, "scene"));
}

TEST_F(SaccadeServiceTest, CalibrationOutlivesEarlyAndBadFramesAndStoresOnlyWhenAsked) {
  ASSERT_OK_AND_ASSIGN(CalibrateStream stream, CalibrateStream::Open(connection(), Opening()));
  const Picture view = Picture::FromMat(DecodeWithFfmpeg(SamplePath("astronaut.png"), {256, 192}, 1).at(0));
  const std::chrono::seconds second(1);
  EXPECT_EQ(stream.Look({view, second}, {})->move().number(), 1);
  EXPECT_FALSE(stream.Look({view, 2 * second}, {})->has_move());
  EXPECT_FALSE(stream.Look({view, 2 * second}, {{}, 1, 1.99})->has_move());
  EXPECT_THAT(stream.Look({Picture::FromMat(cv::Mat1b(90, 80, 1)), 3 * second}, {{}, 1, 2}),
              StatusIs(Code::kInvalidArgument, "80x90"));
  EXPECT_THAT(stream.Look({view, 3 * second}, {{NAN, 0}, 1, 2}), StatusIs(Code::kInvalidArgument, "finite"));
  EXPECT_THAT(stream.Store(), StatusIs(Code::kInvalidArgument, "no name"));
  EXPECT_EQ(stream.Look({view, 3 * second}, {{}, 1, 2})->move().number(), 2);

  v1::CalibrateRequest request;
  *request.mutable_open() = Opening();
  request.mutable_open()->set_name("head");
  const std::unique_ptr<ClientCall> call = connection().Start(*request.GetDescriptor());
  call->Write(request);
  call->CloseWriting();
  v1::CalibrateResponse response;
  EXPECT_TRUE(call->Read(response).value());
  EXPECT_FALSE(call->Read(response).value());
  EXPECT_THAT(GetModel(connection(), "head"), StatusIs(Code::kNotFound, ""));
}

TEST_F(SaccadeServiceTest, RefusesBadOpenings) {
  for (const auto& [text, message] :
       std::vector<std::pair<std::string, std::string>>{{"device { pan { min: nan } }", "device.pan: min"},
                                                        {"device { tilt { min: 50 } }", "device.tilt: min"},
                                                        {"device { pan { max: 1e300 } }", "device.pan: min"},
                                                        {"device { pan { max_step: -1 } }", "max_step"},
                                                        {"device { pan { positive: DIRECTION_UP } }", "DIRECTION_LEFT"},
                                                        {"device { unit: 9 }", "device.unit"},
                                                        {"device { view_width: 4000000000 }", "view"},
                                                        {"device { settle_seconds: inf }", "settle_seconds"},
                                                        {"max_corrective: 4000000000", "max_corrective"},
                                                        {"sensor { uniform_share: nan }", "uniform_share"},
                                                        {"method: 7", "method"}}) {
    v1::CalibrateRequest::Open open = Opening();
    ASSERT_TRUE(google::protobuf::TextFormat::MergeFromString(text, &open));
    EXPECT_THAT(CalibrateStream::Open(connection(), open), StatusIs(Code::kInvalidArgument, message));
  }
  v1::CommandRequest unopened;
  unopened.mutable_store();
  EXPECT_THAT(connection().Call<v1::CommandResponse>(unopened), StatusIs(Code::kInvalidArgument, "`open` first"));
  EXPECT_THAT(CommandStream::Open(connection(), "gbvs"), StatusIs(Code::kInvalidArgument, "choose a motor map"));
}

TEST_F(SaccadeServiceTest, ACommandStreamLearnsInPrivateUntilItStores) {
  ASSERT_OK(ImportMap(LinearMap()));
  EXPECT_THAT(CommandStream::Open(connection(), "head", HeadOptions{.unit = MotorUnit::kRadians}.Describe()),
              StatusIs(Code::kFailedPrecondition, "its unit"));
  ASSERT_OK_AND_ASSIGN(CommandStream stream, CommandStream::Open(connection(), "head"));
  EXPECT_THAT(stream.Decide({1, cv::Point2d(NAN, 0)}), StatusIs(Code::kInvalidArgument, "outside"));
  EXPECT_THAT(stream.Decide({1, {}, {{}, 7}}), StatusIs(Code::kInvalidArgument, "last_move"));
  EXPECT_EQ(stream.Decide({1})->hold(), v1::SaccadeDecision::HOLD_LOST);
  EXPECT_EQ(stream.Decide({1, cv::Point2d(191.5, 95.5)})->move().by().pan(), 5);
  EXPECT_THAT(stream.Decide({2, cv::Point2d(132, 95.5), {{}, 1}, true}),
              StatusIs(Code::kInvalidArgument, "stopped_seconds"));
  EXPECT_EQ(stream.Decide({2, cv::Point2d(132, 95.5), {{}, 1, 1.5}, true})->lesson(),
            v1::SaccadeDecision::LESSON_LEARNED);
  EXPECT_EQ(PanOf("head"), 5);
  EXPECT_EQ(stream.Store()->parent_version(), 1);
  EXPECT_GT(PanOf("head"), 5);
  EXPECT_EQ(PanOf("head@1"), 5);
}

TEST_F(SaccadeServiceTest, ImportsOnlyMapsThatItCanServe) {
  for (const char* text : {"sparse { broad_units { motion { pan: nan } } }", "sparse { broad_units { x_power: 99 } }",
                           "sparse { local_units { radius: 0 } }", "device { pan { max: -50 } }"}) {
    v1::MotorMap map = LinearMap();
    ASSERT_TRUE(google::protobuf::TextFormat::MergeFromString(text, &map));
    EXPECT_THAT(ImportMap(map), StatusIs(Code::kInvalidArgument, "")) << text;
  }
  v1::MotorMap short_map = LinearMap();
  short_map.mutable_kohonen()->add_units();
  EXPECT_THAT(ImportMap(short_map), StatusIs(Code::kInvalidArgument, "961"));
  EXPECT_THAT(ImportMap(LinearMap(), /*more=*/"\x78\x01"), StatusIs(Code::kFailedPrecondition, "newer fovea"));
}

}  // namespace
}  // namespace fovea
