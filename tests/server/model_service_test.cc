#include "fovea/payload/built_in_fusions.h"
#include "src/models/built_in_models.h"
#include "src/models/catalogue.h"
#include "src/payload/model.h"
#include "tests/server/model_fixture.h"

namespace fovea {
namespace {

TEST_F(ModelServiceTest, ANameAVersionAndAnAliasEachFindTheirModel) {
  ASSERT_OK(Import("lab", ExportOf(FusionOfOne("pqft"))));
  ASSERT_OK(Import("lab", ExportOf(FusionOfOne("achanta"))));
  ASSERT_OK(SetAlias(connection(), "lab", 1, "stable"));
  ASSERT_NE(MapBytes("pqft"), MapBytes("achanta"));
  for (const auto& [asked, pinned, same_as] : {std::array{"lab", "lab@2", "achanta"},
                                               {"lab@1", "lab@1", "pqft"},
                                               {"lab@stable", "lab@1", "pqft"},
                                               {"pqft@default", "pqft@1", "pqft@1"}}) {
    EXPECT_THAT(Predict(asked).value().models(), testing::ElementsAre(pinned));
    EXPECT_TRUE(MapBytes(asked) == MapBytes(same_as)) << asked;
  }
  EXPECT_THAT(Predict("lab@3"), StatusIs(Code::kNotFound, "lab@3"));
  EXPECT_THAT(Predict("pqft@2"), StatusIs(Code::kNotFound, "pqft@1"));
  EXPECT_THAT(Predict("../lab"), StatusIs(Code::kInvalidArgument, "cannot name a model"));
}

TEST_F(ModelServiceTest, ARunningStreamKeepsItsVersion) {
  ASSERT_OK(Import("lab", ExportOf(FusionOfOne("achanta"))));
  const auto running = server_->Open("lab");
  ASSERT_OK(Import("lab", ExportOf(FusionOfOne("center"))));
  ASSERT_OK(DeleteVersion(connection(), "lab", 1));
  const auto later = server_->Open("lab");

  EXPECT_EQ(running->info().models(0), "lab@1");
  EXPECT_TRUE(Exchange(*running, {frame_}).at(0).map().values() == MapBytes("achanta"));
  EXPECT_EQ(later->info().models(0), "lab@2");
  EXPECT_TRUE(Exchange(*later, {frame_}).at(0).map().values() == MapBytes("center"));
}

TEST_F(ModelServiceTest, BuiltInModelsNeedNoState) {
  EXPECT_OK(Predict(""));
  EXPECT_OK(ForEachModel(connection(), [](const v1::Model& model) { EXPECT_TRUE(model.built_in()); }));
  EXPECT_FALSE(std::filesystem::exists(state_));

  std::filesystem::create_directory(state_);
  WriteFile(std::filesystem::path(state_) / kStateFileName, "not a database");
  EXPECT_OK(Predict(""));
  EXPECT_OK(Export("manual-fusion"));
  EXPECT_THAT(Predict("lab"), StatusIs(Code::kDataLoss, "damaged"));
}

TEST_F(ModelServiceTest, BuiltInModelsAreReadOnly) {
  const auto read_only = StatusIs(Code::kFailedPrecondition, "read-only");
  for (const char* name : {"gbvs", "manual-fusion", "custom-fusion", "learned"}) {
    EXPECT_THAT(Import(name, ExportOf(FusionOfOne("pqft"))), read_only);
    EXPECT_THAT(SetAlias(connection(), name, 1, "stable"), read_only);
    EXPECT_THAT(RemoveAlias(connection(), name, "default"), read_only);
    EXPECT_THAT(DeleteAllVersions(connection(), name), read_only);
  }
}

TEST_F(ModelServiceTest, PagesJoinBuiltInAndStoredModels) {
  std::vector<std::string> expected = {"Lab", "lab", "zebra", "zoo"};
  for (const std::string& name : expected) ASSERT_OK(Import(name, ExportOf(FusionOfOne("pqft"))));
  for (const std::string_view name : BuiltInNames()) expected.emplace_back(name);
  std::ranges::sort(expected);
  for (const int size : {1, 3}) {
    std::vector<std::string> listed;
    v1::ListModelsRequest request;
    request.set_page_size(size);
    do {
      ASSERT_OK_AND_ASSIGN(const auto page, connection().Call<v1::ListModelsResponse>(request));
      EXPECT_THAT(page.models_size(), testing::AllOf(testing::Ge(1), testing::Le(size)));
      for (const v1::Model& model : page.models()) listed.push_back(model.name());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    EXPECT_EQ(listed, expected);
  }
}

TEST_F(ModelServiceTest, VersionsComeInPages) {
  for (int i = 0; i < 4; ++i) ASSERT_OK(Import("lab", ExportOf(FusionOfOne("pqft"))));
  v1::ListVersionsRequest request;
  request.set_name("lab");
  request.set_page_size(2);
  for (const int first : {1, 3}) {
    ASSERT_OK_AND_ASSIGN(const auto page, connection().Call<v1::ListVersionsResponse>(request));
    ASSERT_EQ(page.versions_size(), 2);
    EXPECT_EQ(page.versions(0).version(), first);
    request.set_page_token(page.next_page_token());
  }
  EXPECT_EQ(request.page_token(), "");
  request.set_page_token("x");
  EXPECT_THAT(connection().Call<v1::ListVersionsResponse>(request), StatusIs(Code::kInvalidArgument, "page_token"));
}

TEST_F(ModelServiceTest, WritesHonourEtagsAndRequestIdsAcrossARestart) {
  const std::string file = ExportOf(FusionOfOne("pqft"));
  ASSERT_OK(Import("lab", file));
  v1::WriteGuard guard;
  guard.set_etag(GetModel(connection(), "lab")->model().etag());
  guard.set_request_id("second");
  ASSERT_OK_AND_ASSIGN(const v1::ModelVersion second, Import("lab", file, guard));
  Restart();
  EXPECT_EQ(Import("lab", file, guard)->DebugString(), second.DebugString());

  guard.clear_request_id();
  const auto stale = StatusIs(Code::kAborted, "etag");
  EXPECT_THAT(Import("lab", file, guard), stale);
  EXPECT_THAT(SetAlias(connection(), "lab", 1, "default", guard), stale);
  EXPECT_THAT(RemoveAlias(connection(), "lab", "default", guard), stale);
  EXPECT_THAT(DeleteVersion(connection(), "lab", 1, guard), stale);
  EXPECT_THAT(DeleteAllVersions(connection(), "lab", guard), stale);
  v1::DeleteModelRequest vague;
  vague.set_name("lab");
  vague.set_all_versions(false);
  EXPECT_THAT(connection().Call<v1::DeleteModelResponse>(vague), StatusIs(Code::kInvalidArgument, "all_versions"));
  EXPECT_EQ(GetModel(connection(), "lab")->model().version_count(), 2);
}

TEST_F(ModelServiceTest, AnAddedFusionRecordsItsMembersAndItsTraining) {
  Catalogue catalogue{Store(StateFolderDatabase(state_))};
  EXPECT_THAT(catalogue.CheckCanAdd("gbvs", "fusion"), StatusIs(Code::kFailedPrecondition, "read-only"));
  EXPECT_THAT(catalogue.CheckCanAdd("lab@2", "fusion"), StatusIs(Code::kInvalidArgument, "cannot name"));
  EXPECT_OK(catalogue.CheckCanAdd("lab", "fusion"));
  v1::Fusion fusion;
  EXPECT_THAT(catalogue.AddFusion("lab", fusion, "", {}, ""), StatusIs(Code::kInvalidArgument, "weight"));
  fusion.ParseFromString(FusionOfOne("pqft").payload);
  for (int i = 0; i < 2; ++i) ASSERT_OK(catalogue.AddFusion("lab", fusion, "3 clips", {{"nss", 1.5}}, "fit"));

  ASSERT_OK_AND_ASSIGN(const v1::GetModelResponse found, GetModel(connection(), "lab"));
  EXPECT_EQ(IdOf(found.version()).ToString(), "lab@1");
  EXPECT_THAT(found.version().members(), testing::ElementsAre("pqft@1"));
  EXPECT_EQ(found.version().training_summary(), "3 clips");
  EXPECT_EQ(found.version().scores().at("nss"), 1.5);
}

}  // namespace
}  // namespace fovea
