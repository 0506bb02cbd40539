#include "tests/server/model_fixture.h"

namespace fovea {
namespace {

v1::ImportModelRequest ImportStep(const std::string& text) {
  v1::ImportModelRequest request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request));
  return request;
}

v1::ImportModelRequest ImportChunk(std::string bytes) {
  v1::ImportModelRequest request;
  request.set_chunk(std::move(bytes));
  return request;
}

LoadedVersion OpaqueVersion(size_t bytes) {
  return {{.id = {"source", 1}, .card = {.kind = "later"}}, std::string(bytes, 'x')};
}

TEST_F(ModelServiceTest, ACopyOfEachBuiltInFusionGivesItsMaps) {
  std::vector<std::string> fusions;
  ASSERT_OK(ForEachModel(connection(), [&](const v1::Model& model) {
    if (model.kind() == "fusion") fusions.push_back(model.name());
  }));
  ASSERT_FALSE(fusions.empty());
  for (const std::string& name : fusions) {
    ASSERT_OK(Import("copy", Export(name).value()));
    Restart();
    EXPECT_TRUE(MapBytes("copy") == MapBytes(name)) << name;
  }
  EXPECT_THAT(Export("gbvs"), StatusIs(Code::kFailedPrecondition, "nothing to export"));
}

TEST_F(ModelServiceTest, WhatThisBuildCannotServeExactlyIsNeitherImportedNorServed) {
  const auto changed = [](void (*change)(LoadedVersion&)) {
    LoadedVersion loaded = FusionOfOne("pqft");
    change(loaded);
    return loaded;
  };
  const std::vector<std::tuple<LoadedVersion, Code, std::string>> cases = {
      {changed([](LoadedVersion& v) { v.version.card.members[0].number = 2; }), Code::kFailedPrecondition, "pqft@2"},
      {FusionOfOne("unknown"), Code::kFailedPrecondition, "unknown@1"},
      {changed([](LoadedVersion& v) { v.payload += "\xf8\x7f\x01"; }), Code::kFailedPrecondition, "newer fovea"},
      {changed([](LoadedVersion& v) { v.version.card.members.clear(); }), Code::kInvalidArgument, "members"},
      {changed([](LoadedVersion& v) { v.payload = "\xff"; }), Code::kInvalidArgument, "not a fusion"},
      {FusionVersion("members { model: 'pqft' weight: nan }"), Code::kInvalidArgument, "weight"},
  };
  for (const auto& [loaded, code, text] : cases) {
    EXPECT_THAT(Import("imported", ExportOf(loaded)), StatusIs(code, text));
    AddBehindTheServer("stored", loaded);
    EXPECT_THAT(Predict("stored"), StatusIs(code, text));
  }
  EXPECT_THAT(Import("imported", ExportOf(OpaqueVersion(1))), StatusIs(Code::kFailedPrecondition, "'later'"));
  EXPECT_THAT(GetModel(connection(), "imported"), StatusIs(Code::kNotFound, "imported"));
}

TEST_F(ModelServiceTest, AnImportStoresNothingBeforeItsCommit) {
  const v1::ImportModelRequest open = ImportStep("open { name: 'lab' }");
  const v1::ImportModelRequest whole = ImportChunk(ExportOf(FusionOfOne("pqft")));
  const v1::ImportModelRequest commit = ImportStep("commit {}");
  const auto send = [&](const std::vector<v1::ImportModelRequest>& steps) {
    const auto call = connection().Start(*v1::ImportModelRequest::descriptor());
    for (const v1::ImportModelRequest& step : steps) call->Write(step);
    call->CloseWriting();
    v1::ImportModelResponse response;
    return call->Read(response).status();
  };
  EXPECT_THAT(send({open, whole}), StatusIs(Code::kInvalidArgument, "without `commit`"));
  EXPECT_THAT(send({whole, commit}), StatusIs(Code::kInvalidArgument, "one `open`"));
  EXPECT_THAT(send({open, open, whole, commit}), StatusIs(Code::kInvalidArgument, "one `open`"));
  EXPECT_THAT(send({open, ImportChunk(whole.chunk().substr(0, 50)), commit}),
              StatusIs(Code::kInvalidArgument, "damaged"));
  EXPECT_FALSE(std::filesystem::exists(state_));
  EXPECT_OK(send({open, whole, commit}));
}

TEST_F(ModelServiceTest, AnAbandonedImportGivesItsMemoryBack) {
  auto call = connection().Start(*v1::ImportModelRequest::descriptor());
  call->Write(ImportStep("open { name: 'lab' }"));
  call->Write(ImportChunk(ExportOf(OpaqueVersion(3'000'000))));
  EXPECT_TRUE(Eventually([&] { return server_->Metric("fovea_queued_bytes") > 3'000'000; }));
  call.reset();
  EXPECT_TRUE(server_->BecomesIdle());
}

TEST_F(ModelServiceTest, ImportsKeepToTheLimits) {
  const LoadedVersion fusion = FusionOfOne("pqft");
  Restart({.model_bytes = std::ssize(fusion.payload)});
  EXPECT_OK(Import("lab", ExportOf(fusion)));
  EXPECT_THAT(Import("lab", ExportOf(FusionOfOne("center"))), StatusIs(Code::kResourceExhausted, "--max-model-bytes"));
  const std::string large = ExportOf(OpaqueVersion(5'000'000));
  EXPECT_THAT(Import("lab", large), StatusIs(Code::kResourceExhausted, "--max-model-bytes"));
  Restart({.total_bytes = 4 * kMebibyte});
  EXPECT_THAT(Import("lab", large), StatusIs(Code::kResourceExhausted, "--max-total-bytes"));
}

TEST_F(ModelServiceTest, ALargeModelOfALaterKindExportsInChunks) {
  const LoadedVersion large = OpaqueVersion(5'000'000);
  AddBehindTheServer("large", large);
  ASSERT_OK_AND_ASSIGN(const LoadedVersion exported, DecodeExport(Export("large").value()));
  EXPECT_TRUE(exported.payload == large.payload);
  EXPECT_THAT(Predict("large"), StatusIs(Code::kInvalidArgument, "kind later"));
}

}  // namespace
}  // namespace fovea
