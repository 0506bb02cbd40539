#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

TEST_F(ModelsCommand, ManagesAModelFromImportToDeletion) {
  const std::string file = Exported(FusionOfOne("pqft"));
  EXPECT_EQ(Succeeds({"import", file, "--name", "lab"}), "lab@1\n");
  EXPECT_EQ(Succeeds({"import", file, "--name", "lab"}), "lab@2\n");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(Succeeds({"import", file, "--name", "lab", "--keep-default", "--request-id", "once"}), "lab@3\n");
  }
  Succeeds({"alias", "lab@1", "stable"});
  Succeeds({"alias", "lab@stable", "old"});
  EXPECT_THAT(Succeeds({"list"}), HasSubstr("\nlab,fusion,stored,2,3,3,default=2 old=1 stable=1,"));
  EXPECT_THAT(Lines(Succeeds({"versions", "lab"})),
              testing::ElementsAre("version,aliases,parent,created,bytes,sha256,scores",
                                   testing::StartsWith("1,old stable,,20"), testing::StartsWith("2,default,1,20"),
                                   testing::StartsWith("3,,2,20")));

  Fails({"alias", "lab@3", "default", "--etag", "stale"}, 1, "has changed");
  Succeeds({"alias", "lab", "old", "--remove"});
  Fails({"delete", "lab@1"}, 1,
        "'stable' points to lab@1; first remove the alias (`fovea models alias NAME ALIAS --remove`)");
  Succeeds({"delete", "lab@3"});
  Fails({"show", "lab@3"}, 1, "there is no lab@3");
  Succeeds({"delete", "lab", "--all"});
  Fails({"versions", "lab"}, 1, "there is no model 'lab'");
}

TEST_F(ModelsCommand, RefusesWhatIsAmbiguousAsWrongUsage) {
  const std::string file = Exported(FusionOfOne("pqft"));
  Succeeds({"import", file, "--name", "lab"});
  const std::string before = Succeeds({"list"});
  Fails({"delete", "lab"}, 2, "--all");
  Fails({"delete", "lab@1", "--all"}, 2, "--all");
  Fails({"delete", "lab@default"}, 2, "number");
  Fails({"alias", "lab", "stable"}, 2, "NAME@VERSION");
  Fails({"alias", "lab@1", "2"}, 2, "start with a letter");
  Fails({"import", file, "--name", "../lab"}, 2, "cannot name a model");
  Fails({"import", file}, 2, "--name");
  EXPECT_EQ(Succeeds({"list"}), before);
}

TEST_F(ModelsCommand, BadFilesAreReportedAndChangeNothing) {
  const std::string whole = ExportOf(FusionOfOne("pqft"));
  const std::string file = scratch_ / "bad";
  for (const auto& [bytes, cause] : {std::pair{whole.substr(0, whole.size() - 1), "damaged"},
                                     {std::string(whole).replace(8, 1, "\x02"), "use a newer fovea"},
                                     {std::string(5'000'000, 'x'), "not an exported model"}}) {
    WriteFile(file, bytes);
    Fails({"import", file, "--name", "lab"}, 1, cause);
    EXPECT_TRUE(ReadFile(file) == bytes);
  }
  Fails({"import", scratch_ / "missing", "--name", "lab"}, 1, "No such file");
  Fails({"import", scratch_.path(), "--name", "lab"}, 1, "Is a directory");
  Succeeds({"list"});
  EXPECT_FALSE(std::filesystem::exists(state_));
}

TEST_F(ModelsCommand, ADamagedStateIsReportedAndLeftUntouched) {
  std::filesystem::create_directory(state_);
  WriteFile(state_ + "/models.sqlite", "not a database");
  Fails({"list"}, 1, "restore it from a backup");
  Fails({"import", Exported(FusionOfOne("pqft")), "--name", "lab"}, 1, "restore it from a backup");
  EXPECT_EQ(ReadFile(state_ + "/models.sqlite"), "not a database");
}

TEST_F(ModelsCommand, AnExportThatFailsReplacesNothing) {
  const std::string file = Exported(FusionOfOne("pqft"));
  const std::string before = ReadFile(file);
  Succeeds({"import", file, "--name", "lab"});
  Fails({"export", "lab@2", file}, 1, "there is no lab@2");
  EXPECT_EQ(ReadFile(file), before);
  Fails({"export", "lab", state_ + "/models.sqlite"}, 1, "database");
  Fails({"export", "lab", state_}, 1, "not a plain file");
  Succeeds({"show", "lab"});
}

TEST_F(ModelsCommand, FindsTheStateByFlagThenVariableThenXdgThenHome) {
  const Words import = FoveaCommand({"models", "import", Exported(FusionOfOne("pqft")), "--name", "lab"});
  const Words home = {"env", "-u", "FOVEA_STATE", "-u", "XDG_DATA_HOME", "HOME=" + scratch_ / "home"};
  const Words xdg = home + Words{"XDG_DATA_HOME=" + scratch_ / "xdg"};
  const Words variable = xdg + Words{"FOVEA_STATE=" + scratch_ / "variable"};
  for (const auto& [command, folder] : {std::pair{variable + import + Words{"--state", state_}, "state"},
                                        {variable + import, "variable"},
                                        {xdg + import, "xdg/fovea"},
                                        {home + import, "home/.local/share/fovea"}}) {
    EXPECT_EQ(RunProgram(command).out, "lab@1\n") << folder;
    EXPECT_TRUE(std::filesystem::exists(scratch_ / folder + "/models.sqlite")) << folder;
  }
}

}  // namespace
}  // namespace fovea
