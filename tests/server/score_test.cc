#include "fovea/wire/convert.h"
#include "tests/server/fixture.h"

namespace fovea {
namespace {

v1::ScoreRequest ScoreOpen() {
  v1::ScoreRequest request;
  request.mutable_open()->add_models()->set_name("center");
  return request;
}

v1::ScoreRequest ScoreItem(uint32_t width = 40) {
  v1::ScoreRequest request;
  request.mutable_item()->set_width(width);
  request.mutable_item()->set_height(30);
  return request;
}

v1::ScoreRequest ScoreSample(cv::Point2f gaze, uint32_t item = 0, bool survey = false) {
  v1::ScoreRequest request;
  request.mutable_sample()->set_item(item);
  request.mutable_sample()->set_survey(survey);
  *request.mutable_sample()->mutable_frame() = FrameOf(cv::Mat1b::eye(30, 40) * 255);
  *request.mutable_sample()->mutable_gaze() = ToProto(std::vector<GazePoint>{{gaze}});
  return request;
}

absl::StatusOr<std::vector<v1::ScoreResponse>> RunScore(const TestServer& server,
                                                        const std::vector<v1::ScoreRequest>& requests) {
  const std::unique_ptr<ClientCall> call = server.connection().Start(*v1::ScoreRequest::descriptor());
  for (const v1::ScoreRequest& request : requests) call->Write(request);
  call->CloseWriting();
  std::vector<v1::ScoreResponse> responses;
  for (v1::ScoreResponse response;; responses.push_back(response)) {
    FOVEA_ASSIGN_OR_RETURN(const bool more, call->Read(response));
    if (!more) return responses;
  }
}

TEST(Score, ABadSampleGetsItsOwnErrorAndCountsForNothing) {
  TestServer server;
  ASSERT_OK_AND_ASSIGN(const auto responses,
                       RunScore(server, {ScoreOpen(), ScoreItem(), ScoreItem(41), ScoreSample({40, 5}),
                                         ScoreSample({NAN, 5}), ScoreSample({20, 15}), ScoreSample({20, 15}, 1)}));
  ASSERT_EQ(responses.size(), 6);
  for (const int i : {1, 2})
    EXPECT_THAT(FromProto(responses[i].frame().frame().error()), StatusIs(Code::kInvalidArgument, "off the 40x30"));
  EXPECT_THAT(FromProto(responses[4].frame().frame().error()), StatusIs(Code::kInvalidArgument, "41x30"));
  const v1::ScoreSummary& summary = responses[5].summary();
  EXPECT_GT(summary.models(0).mean().auc(), 0.99);
  EXPECT_EQ(summary.models(0).mean().nss(), responses[3].frame().scores(0).nss());
  EXPECT_FALSE(summary.items(1).scores(0).has_nss());
}

TEST(Score, RefusesMessagesOutOfOrder) {
  TestServer server;
  const v1::ScoreRequest sample = ScoreSample({1, 1});
  for (const std::vector<v1::ScoreRequest>& requests : std::vector<std::vector<v1::ScoreRequest>>{
           {ScoreItem()},
           {ScoreOpen(), ScoreOpen()},
           {ScoreOpen(), {}},
           {ScoreOpen(), ScoreItem(), sample, ScoreItem()},
           {ScoreOpen(), ScoreItem(), sample, ScoreSample({1, 1}, 0, /*survey=*/true)}}) {
    EXPECT_THAT(RunScore(server, requests), StatusIs(Code::kInvalidArgument, "then items"));
  }
  EXPECT_THAT(RunScore(server, {}), StatusIs(Code::kInvalidArgument, "first item"));
  EXPECT_THAT(RunScore(server, {ScoreOpen(), sample}), StatusIs(Code::kInvalidArgument, "0 items"));
  EXPECT_THAT(RunScore(server, {ScoreOpen(), ScoreItem(200'000)}), StatusIs(Code::kResourceExhausted, "item 0"));
}

}  // namespace
}  // namespace fovea
