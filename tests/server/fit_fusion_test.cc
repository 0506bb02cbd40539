#include "fovea/client/fit_fusion_stream.h"
#include "fovea/wire/convert.h"
#include "tests/server/fixture.h"

namespace fovea {
namespace {

v1::FitFusionRequest::Open FitNamed(const std::string& name, const std::vector<std::string>& members = {"achanta"}) {
  v1::FitFusionRequest::Open open;
  open.set_name(name);
  open.mutable_members()->Add(members.begin(), members.end());
  return open;
}

// People look at the one red spot.
struct Spot {
  explicit Spot(int index)
      : gaze{{cv::Point(30 + index * 53 % 290, 30 + index * 37 % 140)}}, time(std::chrono::milliseconds(40) * index) {
    pixels(cv::Rect(cv::Point(gaze[0].pixel) - cv::Point(10, 10), cv::Size(21, 21))).setTo(cv::Scalar(0, 0, 255));
  }

  cv::Mat3b pixels = cv::Mat3b(200, 352, cv::Vec3b(90, 90, 90));
  std::vector<GazePoint> gaze;
  Timestamp time;
};

absl::StatusOr<v1::FittedFusion> FitOnSpots(const TestServer& server, const v1::FitFusionRequest::Open& open) {
  FOVEA_ASSIGN_OR_RETURN(FitFusionStream stream, FitFusionStream::Open(server.connection(), open));
  for (int i = 0; i < 24; ++i) {
    if (i % 8 == 0) FOVEA_RETURN_IF_ERROR(stream.BeginItem(""));
    const Spot spot(i);
    FOVEA_RETURN_IF_ERROR(stream.Send({Picture::FromMat(spot.pixels), spot.time}, spot.gaze));
  }
  return stream.Commit();
}

// Sends a request for each letter: open, item, frame or commit. Returns how the call ends.
absl::Status SendSteps(const TestServer& server, std::string_view steps) {
  const std::unique_ptr<ClientCall> call = server.connection().Start(*v1::FitFusionRequest::descriptor());
  for (int i = 0; const char step : steps) {
    v1::FitFusionRequest request;
    if (step == 'o') *request.mutable_open() = FitNamed("mine");
    if (step == 'i') request.mutable_item();
    if (step == 'c') request.mutable_commit();
    if (step == 'f') {
      const Spot spot(++i);
      *request.mutable_frame()->mutable_frame() = FrameOf(spot.pixels, i);
      *request.mutable_frame()->mutable_gaze() = ToProto(spot.gaze);
    }
    call->Write(request);
  }
  call->CloseWriting();
  v1::FitFusionResponse response;
  absl::StatusOr<bool> more = true;
  while (more.value_or(false)) more = call->Read(response);
  return more.status();
}

absl::StatusOr<v1::Prediction> PredictSpot(const TestServer& server, const v1::SaliencyModel& model) {
  v1::PredictOptions options;
  *options.mutable_model() = model;
  options.add_analyses(v1::ANALYSIS_MAP);
  return PredictImage(server.connection(), FrameOf(Spot(100).pixels), options);
}

v1::SaliencyModel ModelNamed(const std::string& name) {
  v1::SaliencyModel model;
  model.set_name(name);
  return model;
}

TEST(FitFusionService, StoresAndServesWhatItFitted) {
  const TestServer server;
  ASSERT_OK_AND_ASSIGN(const v1::FittedFusion fitted, FitOnSpots(server, FitNamed("mine")));
  EXPECT_EQ(fitted.model(), "mine@1");
  EXPECT_EQ(fitted.summary().frames(), 24);
  EXPECT_EQ(fitted.summary().folds_size(), 3);
  EXPECT_GT(fitted.summary().held_out().gain_bits(), 3);

  v1::SaliencyModel own;
  *own.mutable_fusion() = fitted.fusion();
  ASSERT_OK_AND_ASSIGN(const v1::Prediction by_name, PredictSpot(server, ModelNamed("mine")));
  EXPECT_EQ(by_name.map().values(), PredictSpot(server, own).value().map().values());
  const Map map = MapOf(by_name);
  EXPECT_GT(map(cv::Point(Spot(100).gaze[0].pixel / 4)), 8.0 / map.size().area());
}

TEST(FitFusionService, NamesTheVersionsThatItFitted) {
  ASSERT_OK_AND_ASSIGN(const v1::FittedFusion fitted, FitOnSpots(TestServer(), FitNamed("mine", {"pqft", "center@1"})));
  EXPECT_EQ(fitted.fusion().members(0).model(), "pqft@1");
  EXPECT_EQ(fitted.fusion().members(1).model(), "center@1");
}

TEST(FitFusionService, ShrinksAsHardAsItIsAsked) {
  const TestServer server;
  v1::FitFusionRequest::Open open = FitNamed("mine");
  const double usual = FitOnSpots(server, open).value().fusion().sharpening();
  open.set_shrinkage(100);
  EXPECT_LT(FitOnSpots(server, open).value().fusion().sharpening(), usual / 4);
  open.set_shrinkage(-1);
  EXPECT_THAT(FitFusionStream::Open(server.connection(), open), StatusIs(Code::kInvalidArgument, "shrinkage"));
}

TEST(FitFusionService, ShrinksTowardsLearnedIfThatIsAMember) {
  v1::FitFusionRequest::Open open = FitNamed("mine", {"faces", "learned"});
  open.set_shrinkage(1000);
  ASSERT_OK_AND_ASSIGN(const v1::FittedFusion fitted, FitOnSpots(TestServer(), open));
  EXPECT_NEAR(fitted.fusion().members(1).weight(), 1, 0.02);
  EXPECT_NEAR(fitted.fusion().sharpening(), 1, 0.02);
  EXPECT_LT(fitted.fusion().geometric().offset(), 0.001);
}

TEST(FitFusionService, FitsTheSameWithAnyNumberOfWorkers) {
  const auto fit_with = [](int workers) {
    return FitOnSpots(TestServer({}, workers), FitNamed("mine", {})).value().SerializeAsString();
  };
  EXPECT_EQ(fit_with(1), fit_with(4));
}

TEST(FitFusionService, StoresOneVersionForARepeatedRequestId) {
  const TestServer server;
  v1::FitFusionRequest::Open open = FitNamed("mine");
  open.set_request_id("first");
  EXPECT_EQ(FitOnSpots(server, open).value().model(), "mine@1");
  EXPECT_EQ(FitOnSpots(server, open).value().model(), "mine@1");
  open.set_request_id("second");
  EXPECT_EQ(FitOnSpots(server, open).value().model(), "mine@2");
}

TEST(FitFusionService, RefusesAtOpenWhatItCouldNotStore) {
  const TestServer server;
  const auto opening = [&](const v1::FitFusionRequest::Open& open) {
    return FitFusionStream::Open(server.connection(), open).status();
  };
  EXPECT_THAT(opening(FitNamed("a b")), StatusIs(Code::kInvalidArgument, "name"));
  EXPECT_THAT(opening(FitNamed("classic")), StatusIs(Code::kFailedPrecondition, "built-in"));
  EXPECT_THAT(opening(FitNamed("mine", {"gbvs", "gbvs"})), StatusIs(Code::kInvalidArgument, "twice"));
  EXPECT_THAT(opening(FitNamed("mine", {"manual-fusion"})), StatusIs(Code::kNotFound, "cannot be a member"));
  EXPECT_THAT(FitOnSpots(TestServer({.total_bytes = 16 * kMebibyte}), FitNamed("mine")),
              StatusIs(Code::kResourceExhausted, "--max-total-bytes"));
}

TEST(FitFusionService, StoresNothingWithoutACommitInItsPlace) {
  const TestServer server;
  EXPECT_THAT(SendSteps(server, "oiff"), StatusIs(Code::kAborted, "commit"));
  EXPECT_THAT(SendSteps(server, "oic"), StatusIs(Code::kInvalidArgument, "nothing to fit"));
  for (const char* steps : {"ifc", "ofc", "oifoc", "oif-c"}) {
    EXPECT_THAT(SendSteps(server, steps), StatusIs(Code::kInvalidArgument, "one `open`")) << steps;
  }
  EXPECT_THAT(PredictSpot(server, ModelNamed("mine")), StatusIs(Code::kNotFound, "mine"));
  EXPECT_OK(SendSteps(server, "oiffc"));
  EXPECT_OK(PredictSpot(server, ModelNamed("mine")));
  EXPECT_TRUE(server.BecomesIdle());
}

TEST(FitFusionService, ReportsGazeThatIsOffThePictureBeforeItStores) {
  const TestServer server;
  ASSERT_OK_AND_ASSIGN(FitFusionStream stream, FitFusionStream::Open(server.connection(), FitNamed("mine")));
  const Spot spot(0);
  EXPECT_OK(stream.BeginItem(""));
  EXPECT_OK(stream.Send({Picture::FromMat(spot.pixels), spot.time}, std::vector<GazePoint>{{{400, 10}}}));
  EXPECT_THAT(stream.Commit(), StatusIs(Code::kInvalidArgument, "frame 0: the gaze point (400, 10) is off"));
}

}  // namespace
}  // namespace fovea
