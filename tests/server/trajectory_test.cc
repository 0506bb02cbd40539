#include "src/payload/trajectory.h"

#include "fovea/client/trajectories.h"
#include "src/models/model_kinds.h"
#include "tests/server/fixture.h"
#include "tests/trajectory/tracking.h"

namespace fovea {
namespace {

v1::BallSamples BallSamplesOf(std::span<const BallSample> samples) {
  v1::BallSamples batch;
  for (const BallSample& sample : samples) {
    v1::BallSamples::Sample& sent = *batch.add_samples();
    sent.set_track(sample.track);
    sent.set_time_seconds(sample.seconds);
    *sent.mutable_position() = ToProto(sample.position);
    if (sample.look) *sent.mutable_look() = ToProto(*sample.look);
  }
  return batch;
}

absl::StatusOr<SampleStream> OpenBallSamples(const TestServer& server, const std::string& model,
                                             v1::TrajectorySpace space = v1::TRAJECTORY_SPACE_PIXELS) {
  v1::AnticipateRequest::Open open;
  open.mutable_options()->mutable_forecast()->set_model(model);
  open.set_space(space);
  return SampleStream::Open(server.connection(), open);
}

absl::StatusOr<TrajectoryTraining> OpenBallTraining(const TestServer& server, const std::string& name) {
  v1::TrajectoryServiceTrainRequest::Open open;
  open.set_name(name);
  open.set_effort(0.1);
  return TrajectoryTraining::Open(server.connection(), open);
}

std::vector<Throw> WindyLobs() {
  const ThrowPhysics physics{.wind = [](const Vec3& at) { return Vec3{at.y > 400 ? 1500.0 : 0}; }};
  std::vector<Throw> lobs;
  for (int i = 0; i < 6; ++i) lobs.push_back(SimulateLob(physics, i, 0, BallLook{{200, 30, 30}}));
  return lobs;
}

TEST(TrajectoryService, AStoredModelAnswersAsTheLibraryDoesInBatchesOfAnySize) {
  const TestServer server;
  const std::vector<Throw> lobs = WindyLobs();
  ASSERT_OK_AND_ASSIGN(TrajectoryTraining training, OpenBallTraining(server, "lobs"));
  for (const Throw& lob : lobs) ASSERT_OK(training.Send(BallSamplesOf(lob.samples)));
  ASSERT_OK_AND_ASSIGN(const v1::ModelVersion version, training.Commit());
  EXPECT_EQ(version.kind(), "trajectory");

  const TrajectoryModel model = TrainOn(lobs, {.effort = 0.1})->model;
  ASSERT_TRUE(model.trained->correction);
  Anticipator library = AnticipatorOf(model);
  ASSERT_OK_AND_ASSIGN(SampleStream stream, OpenBallSamples(server, "lobs@1"));
  std::span<const BallSample> rest = lobs[0].samples;
  for (size_t size = 0; size <= rest.size(); rest = rest.subspan(size++)) {
    ASSERT_OK_AND_ASSIGN(const auto answer, stream.Anticipate(BallSamplesOf(rest.first(size))));
    for (int i = 0; i < answer->balls_size(); ++i) {
      v1::Ball expected;
      Fill(library.Observe(rest[i]), expected);
      EXPECT_EQ(answer->balls(i).DebugString(), expected.DebugString());
    }
  }
  EXPECT_THAT(OpenBallSamples(server, "lobs", v1::TRAJECTORY_SPACE_METRES),
              StatusIs(Code::kInvalidArgument, "lobs@1: the model was trained on 2-D pixels"));
}

TEST(TrajectoryService, SamplesResumeOnAnotherServerWithThePinnedVersion) {
  const ScratchFolder scratch;
  const std::string address = "unix:" + (scratch / "socket");
  const auto start = [&] {
    return Server::Start({.listen = address, .workers = 2, .state = scratch / "state"}).value();
  };
  std::unique_ptr<Server> server = start();
  const Connection connection = Connection::To(address);
  const auto add_version = [&](v1::TrajectoryMethod method) {
    v1::TrajectoryServiceTrainRequest::Open open;
    open.set_name("lobs");
    open.set_method(method);
    open.set_effort(0);
    ASSERT_OK_AND_ASSIGN(TrajectoryTraining training, TrajectoryTraining::Open(connection, open));
    for (const Throw& lob : WindyLobs()) ASSERT_OK(training.Send(BallSamplesOf(lob.samples)));
    ASSERT_OK(training.Commit());
  };
  add_version(v1::TRAJECTORY_METHOD_PHYSICS);
  v1::AnticipateRequest::Open open;
  open.mutable_options()->mutable_forecast()->set_model("lobs");
  ASSERT_OK_AND_ASSIGN(SampleStream broken, SampleStream::Open(connection, open));
  ASSERT_OK_AND_ASSIGN(SampleStream whole, SampleStream::Open(connection, open));
  add_version(v1::TRAJECTORY_METHOD_PAPER);

  const Throw lob = SimulateLob({}, 7);
  const v1::BallSamples early = BallSamplesOf(std::span(lob.samples).first(20));
  const v1::BallSamples late = BallSamplesOf(std::span(lob.samples).subspan(20));
  ASSERT_OK(whole.Anticipate(early));
  ASSERT_OK_AND_ASSIGN(const auto expected, whole.Anticipate(late));
  expected->mutable_frame()->set_reset(v1::RESET_RESUMED);
  ASSERT_OK(broken.Anticipate(early));
  server.reset();
  server = start();
  ASSERT_OK_AND_ASSIGN(const auto resumed, broken.Anticipate(late));
  EXPECT_EQ(resumed->DebugString(), expected->DebugString());
  EXPECT_FALSE(broken.Anticipate({}).value()->has_frame());
}

TEST(TrajectoryService, TracksCountTowardsTheMemoryBudget) {
  const TestServer server({.total_bytes = 32 * kMebibyte});
  const auto follow = [&](int tracks) {
    v1::BallSamples batch;
    for (int i = 0; i < tracks; ++i) batch.add_samples()->set_track(i);
    return OpenBallSamples(server, "").value().Anticipate(batch).status();
  };
  EXPECT_OK(follow(100));
  EXPECT_THAT(follow(1000), StatusIs(Code::kResourceExhausted, "following 1000 tracks"));
}

TEST(TrajectoryService, StoresNothingWithoutCommit) {
  const TestServer server;
  {
    ASSERT_OK_AND_ASSIGN(TrajectoryTraining training, OpenBallTraining(server, "lobs"));
    ASSERT_OK(training.Send(BallSamplesOf(SimulateLob({}, 1).samples)));
  }
  EXPECT_TRUE(server.BecomesIdle());
  EXPECT_THAT(OpenBallSamples(server, "lobs"), StatusIs(Code::kNotFound, "lobs"));
}

TEST(TrajectoryService, RefusesWhatItCannotServe) {
  const TestServer server;
  EXPECT_THAT(OpenBallSamples(server, "gbvs"), StatusIs(Code::kInvalidArgument, "choose a trajectory model"));
  EXPECT_THAT(OpenBallTraining(server, "physics"), StatusIs(Code::kFailedPrecondition, "built-in"));
  EXPECT_THAT(OpenBallTraining(server, "lobs")->Commit(), StatusIs(Code::kInvalidArgument, "nothing to learn"));
  EXPECT_THAT(OpenBallSamples(server, "")->Anticipate(BallSamplesOf(std::vector<BallSample>(4097))),
              StatusIs(Code::kResourceExhausted, "the limit is 4096"));
}

TEST(TrajectoryService, RefusesDamagedModels) {
  using Trained = v1::TrajectoryModel::Trained;
  const v1::TrajectoryModel sound = ToProto(TrainOn(WindyLobs(), {.effort = 0.1})->model);
  EXPECT_OK(FindModelKind(kTrajectoryKind).value()->check(sound.SerializeAsString(), {}));
  for (const auto& damage : std::vector<std::function<void(Trained&)>>{
           [](Trained& t) { t.set_space(v1::TRAJECTORY_SPACE_METRES); },
           [](Trained& t) { t.mutable_priors()->mutable_up()->set_axis(7); },
           [](Trained& t) { t.mutable_priors()->set_speed(NAN); },
           [](Trained& t) { t.mutable_bounces(0)->mutable_position()->set_x(INFINITY); },
           [](Trained& t) { t.mutable_correction()->mutable_networks(0)->mutable_weights()->RemoveLast(); },
           [](Trained& t) { t.mutable_correction()->mutable_networks(0)->set_weights(0, NAN); },
           [](Trained& t) { t.mutable_correction()->mutable_usual_level()->set_level(NAN); },
           [](Trained& t) { t.mutable_correction()->clear_heads(); }, [](Trained& t) { t.add_paper_axes(); }}) {
    v1::TrajectoryModel damaged = sound;
    damage(*damaged.mutable_trained());
    EXPECT_THAT(FindModelKind(kTrajectoryKind).value()->check(damaged.SerializeAsString(), {}),
                StatusIs(Code::kInvalidArgument, "model's"));
  }
}

}  // namespace
}  // namespace fovea
