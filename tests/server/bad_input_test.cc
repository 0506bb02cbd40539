#include <random>

#include "fovea/wire/convert.h"
#include "tests/server/fixture.h"
#include "tests/support/files.h"

namespace fovea {
namespace {

TEST(BadFrame, GetsItsOwnErrorAndLeavesTheOtherAnswersAsTheyWere) {
  struct Lie {
    void (*tell)(v1::Frame&);
    Code code;
    const char* message;
  };
  const Code invalid = Code::kInvalidArgument;
  const std::vector<Lie> lies = {
      {[](v1::Frame& f) { f.mutable_pixels()->set_height(201); }, invalid, "has 211200 bytes"},
      {[](v1::Frame& f) { f.mutable_pixels()->set_height(199); }, invalid, "has 211200 bytes"},
      {[](v1::Frame& f) { f.mutable_pixels()->set_width(0); }, invalid, "0x200"},
      {[](v1::Frame& f) { f.mutable_pixels()->set_width(0xffffffff); }, Code::kResourceExhausted, "131072"},
      {[](v1::Frame& f) { f.mutable_pixels()->mutable_data()->pop_back(); }, invalid, "takes 211200"},
      {[](v1::Frame& f) { f.mutable_pixels()->add_strides(352); }, invalid, "strides[0] is 352"},
      {[](v1::Frame& f) { f.mutable_pixels()->add_strides(2000); }, invalid, "takes 400000"},
      {[](v1::Frame& f) { f.mutable_pixels()->add_strides(0xffffffff); }, invalid, "strides[0]"},
      {[](v1::Frame& f) { f.mutable_pixels()->mutable_strides()->Resize(3, 1056); }, invalid, "has 3 values"},
      {[](v1::Frame& f) { f.mutable_pixels()->set_format(v1::PIXEL_FORMAT_I420); }, invalid, "I420 takes 105600"},
      {[](v1::Frame& f) { f.mutable_pixels()->clear_format(); }, invalid, "pixels.format"},
      {[](v1::Frame& f) { f.set_time_seconds(NAN); }, invalid, "time_seconds"},
      {[](v1::Frame& f) { f.set_rotation_degrees(45); }, invalid, "rotation_degrees is 45"},
      {[](v1::Frame& f) { f.set_pixel_aspect(-1); }, invalid, "pixel_aspect"},
      {[](v1::Frame& f) { f.set_source_height(0); }, invalid, "source_height"},
      {[](v1::Frame& f) { f.set_transfer(static_cast<v1::Transfer>(9)); }, invalid, "transfer is 9"},
      {[](v1::Frame& f) { f.set_still("not a picture"); }, invalid, "JPEG"},
      {[](v1::Frame& f) { f.set_still(ReadFile(SamplePath("chelsea.png")).substr(0, 90'000)); }, invalid, ""},
      {[](v1::Frame& f) { f.set_upload_id("unknown"); }, Code::kNotFound, "upload_id"},
      {[](v1::Frame& f) { f.mutable_packet()->set_data("x"); }, invalid, "packet.codec"},
      {[](v1::Frame& f) { f.clear_content(); }, invalid, "no content"},
  };
  const std::vector<v1::Frame> good = SampleFrames(4);
  std::vector<v1::Frame> frames(good.begin(), good.end() - 1);
  for (const Lie& lie : lies) lie.tell(frames.emplace_back(good[3]));
  frames.push_back(good[3]);

  TestServer server;
  const std::vector<v1::Prediction> answers = Exchange(*server.Open(), frames);
  ASSERT_EQ(answers.size(), frames.size());
  for (size_t i = 0; i < lies.size(); ++i) {
    EXPECT_THAT(FromProto(answers[3 + i].frame().error()), StatusIs(lies[i].code, lies[i].message));
    EXPECT_FALSE(answers[3 + i].has_map());
  }
  EXPECT_TRUE(answers.back().SerializeAsString() == Exchange(*server.Open(), good).back().SerializeAsString());
  EXPECT_EQ(server.Metric(R"(fovea_frame_errors_total{rpc="GazeService/Predict"})"), lies.size());
  EXPECT_THAT(PredictImage(server.connection(), frames[3]), StatusIs(invalid, lies[0].message));
  EXPECT_THAT(Upload(server.connection(), frames[3]), StatusIs(invalid, lies[0].message));
}

// Under AddressSanitizer this also shows that no layout makes the server read past the bytes that it was sent.
TEST(RawPixels, PaddingChangesNothingInAnyFormatOrSize) {
  TestServer server;
  v1::PredictOptions options;
  options.mutable_model()->set_name("achanta");
  std::mt19937 random(11);
  for (int trial = 0; trial < 70; ++trial) {
    const auto side = [&] { return static_cast<int>(1 + random() % (random() % 2 == 0 ? 6 : 900)); };
    const cv::Size size{side(), side()};
    v1::Frame tight;
    tight.mutable_pixels()->set_format(static_cast<v1::PixelFormat>(trial % 7 + 1));
    tight.mutable_pixels()->set_width(size.width);
    tight.mutable_pixels()->set_height(size.height);
    v1::Frame padded = tight;
    std::string padding;
    for (const PlaneShape& shape : PlaneShapes(static_cast<PixelFormat>(trial % 7), size)) {
      const std::string own_padding(random() % 40, '\xff');
      cv::Mat1b row(1, shape.size.width * shape.channels);
      padded.mutable_pixels()->add_strides(row.cols + own_padding.size());
      for (int y = 0; y < shape.size.height; ++y) {
        cv::randu(row, 0, 256);
        tight.mutable_pixels()->mutable_data()->append(row.ptr<char>(), row.cols);
        padded.mutable_pixels()
            ->mutable_data()
            ->append(std::exchange(padding, own_padding))
            .append(row.ptr<char>(), row.cols);
      }
    }
    if (trial % 2 == 0) padded.mutable_pixels()->mutable_data()->append(padding);
    ASSERT_OK_AND_ASSIGN(const v1::Prediction expected, PredictImage(server.connection(), tight, options));
    ASSERT_OK_AND_ASSIGN(const v1::Prediction actual, PredictImage(server.connection(), padded, options));
    EXPECT_TRUE(actual.SerializeAsString() == expected.SerializeAsString()) << size << " format " << trial % 7;
  }
}

TEST(BadOptions, FailTheCallAndSayWhatIsAllowed) {
  TestServer server;
  const auto open_with = [&](const std::function<void(v1::PredictOptions&)>& set) {
    v1::PredictRequest::Open open;
    set(*open.mutable_options());
    return PredictStream::Open(server.connection(), open).status();
  };
  const auto open_fusion = [&](const std::vector<std::pair<std::string, double>>& members) {
    return open_with([&](v1::PredictOptions& options) {
      v1::Fusion& fusion = *options.mutable_model()->mutable_fusion();
      for (const auto& [name, weight] : members) {
        v1::Fusion::Member& member = *fusion.add_members();
        member.set_model(name);
        member.set_weight(weight);
      }
    });
  };
  EXPECT_THAT(open_with([](auto& options) { options.mutable_model()->set_name("gvbs"); }),
              StatusIs(Code::kNotFound, "gbvs"));
  EXPECT_THAT(open_with([](auto& options) { options.set_max_fixations(33); }), StatusIs(Code::kInvalidArgument, "32"));
  EXPECT_THAT(open_with([](auto& options) { options.add_analyses(static_cast<v1::Analysis>(99)); }),
              StatusIs(Code::kInvalidArgument, "99"));
  EXPECT_THAT(open_fusion({}), StatusIs(Code::kInvalidArgument, "above 0"));
  EXPECT_THAT(open_fusion({{"gbvs", -1}}), StatusIs(Code::kInvalidArgument, "-1"));
  EXPECT_THAT(open_fusion({{"gbvs", NAN}}), StatusIs(Code::kInvalidArgument, "nan"));
  EXPECT_THAT(open_fusion({{"gbvs", 1}, {"gbvs", 1}}), StatusIs(Code::kInvalidArgument, "twice"));
  EXPECT_THAT(open_fusion({{"other", 1}}), StatusIs(Code::kNotFound, "other"));
}

TEST(BadStream, EndsAfterTheAnswersSoFar) {
  TestServer server;
  const v1::PredictRequest frame = RequestOf(SampleFrames(1).at(0));
  const std::unique_ptr<ClientCall> unopened = server.connection().Start(*v1::PredictRequest::descriptor());
  unopened->Write(frame);
  EXPECT_THAT(ReadToEnd(*unopened).second, StatusIs(Code::kInvalidArgument, "`open` first"));

  const std::unique_ptr<ClientCall> reopened = server.OpenRaw();
  reopened->Write(frame);
  reopened->Write(TestServer::OpenRequest("", v1::OVERLOAD_LATEST));
  const auto [answers, status] = ReadToEnd(*reopened);
  EXPECT_EQ(answers.size(), 1);
  EXPECT_THAT(status, StatusIs(Code::kInvalidArgument, "one `open`"));

  const std::unique_ptr<ClientCall> garbled = server.OpenRaw();
  v1::Error not_a_request;
  not_a_request.set_message("\x7f\x7f\x7f");
  garbled->Write(not_a_request);
  EXPECT_THAT(ReadToEnd(*garbled).second, StatusIs(Code::kInvalidArgument, "not a fovea.v1.PredictRequest"));
}

TEST(Limits, HoldJustOverAndNotJustUnder) {
  TestServer server({.frame = {.max_side = 451, .max_pixels = 451 * 300}, .message_bytes = 500'000, .streams = 2});
  const auto predict = [&](v1::Frame frame) { return PredictImage(server.connection(), std::move(frame)).status(); };
  EXPECT_OK(predict(FrameOf(cv::Mat1b::zeros(300, 451))));
  EXPECT_THAT(predict(FrameOf(cv::Mat1b::zeros(10, 452))), StatusIs(Code::kResourceExhausted, "--max-frame-side"));
  EXPECT_THAT(predict(FrameOf(cv::Mat1b::zeros(301, 451))), StatusIs(Code::kResourceExhausted, "--max-frame-pixels"));
  EXPECT_THAT(predict(FrameOf(cv::Mat4b::zeros(300, 451))), StatusIs(Code::kResourceExhausted, "500000"));
  v1::Frame still;
  still.set_still(ReadFile(SamplePath("chelsea.png")));
  EXPECT_OK(predict(still));
  still.set_still(ReadFile(SamplePath("astronaut.png")).substr(0, 100'000));
  EXPECT_THAT(predict(still), StatusIs(Code::kResourceExhausted, "512x512"));

  const auto first = server.Open();
  const auto second = server.Open();
  EXPECT_THAT(PredictStream::Open(server.connection(), {}), StatusIs(Code::kResourceExhausted, "--max-streams"));
  Exchange(*first, {});
  EXPECT_OK(PredictStream::Open(server.connection(), {}));
}

TEST(Listening, OnAnotherThanLoopbackNeedsInsecure) {
  for (const char* address : {"0.0.0.0:0", "[::]:0"}) {
    EXPECT_THAT(Server::Start({.listen = address}), StatusIs(Code::kInvalidArgument, "--insecure"));
  }
  EXPECT_THAT(Server::Start({.listen = "50051"}), StatusIs(Code::kInvalidArgument, "HOST:PORT"));
  TestServer server;
  EXPECT_THAT(Server::Start({.listen = server->address()}), StatusIs(Code::kUnavailable, "another program"));
}

}  // namespace
}  // namespace fovea
