// The files in tests/fixtures/format-1/ stand for what users have. If these tests fail, mend the build, not the files.
#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

const std::string kFormatOne = FOVEA_FIXTURE_DIR "/format-1";

class FormatOne : public ModelsCommand {
 protected:
  FormatOne() { std::filesystem::copy(kFormatOne + "/state", state_); }

  std::string MapsOf(const std::string& model, const Words& where) const {
    const ScratchFolder out;
    const Outcome outcome =
        Fovea(Words{"predict", clip_, "--model", model, "--write", "maps", "--out", out.path()} + where);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return ReadFile(out / "clip.maps.npy");
  }

  // From the size on, `show` tells what an export carries.
  static std::string Carried(const std::string& shown) { return shown.substr(shown.find("\nsize ")); }

  const std::string clip_ = ShortClip(scratch_ / "clip.mp4", 3);
};

TEST_F(FormatOne, TheStateFolderOpensWholeAndTakesWrites) {
  EXPECT_EQ(Succeeds({"versions", "lab"}), ReadFile(kFormatOne + "/versions.csv"));
  EXPECT_EQ(Succeeds({"show", "lab"}), ReadFile(kFormatOne + "/show.txt"));
  EXPECT_TRUE(MapsOf("lab@plain", {"--state", state_}) == MapsOf("achanta=0.25+pqft=0.75", {}));

  Fails({"show", "gone"}, 1, "there is no model 'gone'");
  EXPECT_EQ(Succeeds({"import", kFormatOne + "/lab.fovea", "--name", "gone"}), "gone@2\n");
  EXPECT_EQ(Succeeds({"import", kFormatOne + "/lab.fovea", "--name", "lab"}), "lab@4\n");
}

TEST_F(FormatOne, TheExportOpensWhole) {
  Succeeds({"import", kFormatOne + "/lab.fovea", "--name", "copy"});
  EXPECT_EQ(Carried(Succeeds({"show", "copy"})), Carried(ReadFile(kFormatOne + "/show.txt")));
}

TEST_F(FormatOne, AFusionMovedToAnotherServerGivesIdenticalMapsAfterARestart) {
  const std::string file = scratch_ / "moved.fovea";
  const Words other_state = {"--state", scratch_ / "other"};
  Succeeds({"export", "lab", file});
  {
    const ServerProcess first(other_state);
    ASSERT_EQ(Fovea({"models", "import", file, "--name", "moved", "--server", first.address()}).out, "moved@1\n");
  }
  const ServerProcess restarted(other_state);
  const std::string maps = MapsOf("moved", {"--server", restarted.address()});
  EXPECT_TRUE(maps == MapsOf("lab", {"--state", state_}));
  EXPECT_FALSE(maps == MapsOf("lab@plain", {"--state", state_}));
}

}  // namespace
}  // namespace fovea
