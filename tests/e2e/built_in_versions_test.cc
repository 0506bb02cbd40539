// A version of a built-in model never changes. The numbers here are the answers of the first release, which also fitted
// tests/fixtures/first-versions/networks.fovea. If these tests fail, mend the build, not the numbers.
#include "fovea/client/connection.h"
#include "fovea/internal/v1/resume_token.pb.h"
#include "fovea/wire/convert.h"
#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

class BuiltInVersions : public ModelsCommand {
 protected:
  // Multiples of a uniform density: on the face, at its chin, beside it and far from it.
  using Densities = std::array<double, 4>;

  BuiltInVersions() {
    Ffmpeg({"-loop", "1", "-i", SamplePath("astronaut.png"), "-vf", "crop=352:288:4*n:0", "-frames:v", "8", "-c:v",
            "ffv1", pan_});
  }

  Outcome Predict(const std::string& model) const {
    return Fovea({"predict", pan_, "--model", model, "--write", "maps", "--out", scratch_ / "out", "--state", state_});
  }

  cv::Mat1f LastMap(const std::string& model) const {
    const Outcome outcome = Predict(model);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return ReadMaps(scratch_ / "out/pan.maps.npy").at(7);
  }

  void ExpectDensities(const std::string& model, const Densities& expected) const {
    const cv::Mat1f map = LastMap(model);
    for (size_t i = 0; const cv::Point cell : {cv::Point(49, 28), {44, 36}, {60, 26}, {30, 50}}) {
      const double wanted = expected.at(i++);
      // Room for other CPUs, whose int8 networks round differently.
      EXPECT_NEAR(map(cell) * map.size().area(), wanted, 0.05 * wanted) << model << " at " << cell;
    }
  }

  // The id of the version that `fovea models show` takes the reference for.
  std::string Meaning(const std::string& reference) const {
    return Lines(Succeeds({"show", reference})).at(0).substr(10);
  }

  const std::string pan_ = scratch_ / "pan.mkv";
};

TEST_F(BuiltInVersions, FirstVersionsGiveTheirReleasedMaps) {
  ExpectDensities("learned@1", {59.53, 10.57, 0.4778, 0.6277});
  ExpectDensities("learned-still@1", {34.35, 7.615, 0.3964, 1.849});
  ExpectDensities("faces@1", {14.96, 8.888, 4.675, 0.04342});
  ExpectDensities("classic@1", {4.141, 5.231, 4.136, 2.261});
}

TEST_F(BuiltInVersions, TheFirstFaceNetworkGivesItsReleasedFace) {
  const Words row = absl::StrSplit(Lines(Fovea({"faces", pan_, "--model", "learned-faces@1"}).out).back(), ',');
  // The eyes and the mouth.
  for (size_t column = 7; const double expected : {175.0, 101.2, 212.3, 103.7, 191.7, 138.7}) {
    EXPECT_NEAR(std::stod(row.at(column++)), expected, 0.7);
  }
}

TEST_F(BuiltInVersions, AFusionStoredOnTheFirstVersionsGivesItsReleasedMap) {
  Succeeds({"import", FOVEA_FIXTURE_DIR "/first-versions/networks.fovea", "--name", "lab"});
  EXPECT_THAT(Succeeds({"show", "lab"}), HasSubstr("members   learned@1 faces@1\n"));
  ExpectDensities("lab", {76.04, 9.399, 0.2289, 0.1274});
}

TEST_F(BuiltInVersions, ANameAloneMeansTheNewestOfThoseListed) {
  for (const std::string name : {"learned", "learned-still", "faces", "learned-faces", "classic"}) {
    const Words listed = Lines(Succeeds({"versions", name}));
    ASSERT_GE(listed.size(), 3) << name;
    const size_t newest = listed.size() - 1;
    EXPECT_THAT(listed[1], testing::StartsWith("1,,"));
    EXPECT_THAT(listed[newest], testing::StartsWith(fmt::format("{},default,", newest)));
    EXPECT_EQ(Meaning(name), fmt::format("{}@{}", name, newest));
    EXPECT_EQ(Meaning(name + "@1"), name + "@1");
  }
  EXPECT_EQ(cv::norm(LastMap("learned"), LastMap(Meaning("learned"))), 0);
  EXPECT_GT(cv::norm(LastMap("classic"), LastMap("classic@1")), 0);
}

TEST_F(BuiltInVersions, TwoVersionsInOneFusionEachGiveTheirOwnMap) {
  const cv::Mat1f first = LastMap("learned@1"), newest = LastMap("learned");
  const cv::Mat1f mixed = LastMap("learned@1=1+learned=1");
  // Each map has a peak of 1 when it is mixed.
  const cv::Mat1f sum = first / cv::norm(first, cv::NORM_INF) + newest / cv::norm(newest, cv::NORM_INF);
  EXPECT_LT(cv::norm(mixed, sum / cv::sum(sum)[0], cv::NORM_L1), 1e-3);
}

TEST_F(BuiltInVersions, AWrongVersionIsRefusedWithTheRightOnes) {
  EXPECT_THAT(Predict("learned@99").err, HasSubstr("its versions are learned@1 to " + Meaning("learned")));
  EXPECT_THAT(Predict("learned@stable").err, HasSubstr("its versions are learned@1 to"));
  EXPECT_THAT(Predict("faces@99=1+gbvs=1").err, HasSubstr("there is no faces@99; give the number of a version"));
  EXPECT_THAT(Predict("gbvs=1+gbvs@1=1").err, HasSubstr("names 'gbvs@1' twice"));

  LoadedVersion later = FusionOfOne("learned");
  later.version.card.members[0].number = 99;
  Fails({"import", Exported(later), "--name", "lab"}, 1, "built on learned@99, which this fovea lacks");
  LoadedVersion at_odds = FusionOfOne("learned@2");
  at_odds.version.card.members = {{"learned", 1}};
  Fails({"import", Exported(at_odds), "--name", "lab"}, 1, "does not record the members that it uses");
}

TEST_F(BuiltInVersions, AStreamThatBeganOnTheFirstVersionsResumesOnThem) {
  const ServerProcess server({"--state", state_});
  const auto resumed = [&](const std::string& name, const std::string& sha256) {
    internal::v1::ResumeToken token;
    token.set_format(1);
    const auto pin = [&](v1::ModelRole role, const std::string& reference) {
      v1::PinnedModel* const model = token.add_models();
      model->set_role(role);
      model->set_reference(reference);
      return model;
    };
    pin(v1::MODEL_ROLE_SALIENCY, name + "@1")->set_sha256(sha256);
    pin(v1::MODEL_ROLE_FACES, "learned-faces@1");
    v1::PredictImagesRequest request;
    request.set_resume_token(token.SerializeAsString());
    request.mutable_options()->mutable_model()->set_name(name);
    request.mutable_options()->add_analyses(v1::ANALYSIS_MAP);
    request.mutable_options()->add_analyses(v1::ANALYSIS_FACES);
    *request.add_frames() = ToProto({Picture::FromMat(cv::Mat3b(64, 64, cv::Vec3b())), {}}, 0);
    return Connection::To(server.address()).Call<v1::PredictImagesResponse>(request).value().models();
  };
  EXPECT_THAT(resumed("learned", ""), testing::IsSupersetOf({"learned@1", "learned-faces@1"}));
  EXPECT_THAT(resumed("classic", "83fff391bb37e755e0189b803f17c3fbe1ad7a1c90a7b8a583f4134964e7160e"),
              testing::Contains("classic@1"));
}

// Their files name members without versions, so a member's new version would change them.
TEST_F(BuiltInVersions, BuiltInFusionsKeepTheirMembersVersions) {
  for (const std::string fusion : {"classic@1", "classic@2", "manual-fusion@1"}) {
    EXPECT_THAT(Succeeds({"show", fusion}), testing::ContainsRegex("\nmembers  ( [a-z-]+@1)+\n"));
  }
}

}  // namespace
}  // namespace fovea
