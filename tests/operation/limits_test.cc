// Each limit just under and just over, on a real server that may not take more memory than a cap.
#include <sys/resource.h>

#include <csignal>

#include "fovea/v1/localization_service.pb.h"
#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"
#include "tests/support/exports.h"

namespace fovea {
namespace {

class Capped : public SecuredServer {
 protected:
  void StartCapped(const Words& flags, [[maybe_unused]] rlim_t mebibytes = 384) {
    Start(flags + Words{"--threads", "1"});
    connection_ = Connection::To(server_->address());
#ifndef __SANITIZE_ADDRESS__  // Its shadow memory alone is past any cap.
    const rlimit cap{mebibytes * kMebibyte, mebibytes * kMebibyte};
    ASSERT_EQ(prlimit(server_->id(), RLIMIT_DATA, &cap, nullptr), 0);
#endif
  }

  void TearDown() override {
    connection_.reset();  // The server would wait for it to acknowledge the end.
    server_->Signal(SIGTERM);
    EXPECT_EQ(server_->Wait().exit_code, 0);
  }

  static auto IsPast(const char* limit) { return StatusIs(Code::kResourceExhausted, limit); }
  absl::Status Predict(v1::Frame frame) const { return PredictImage(*connection_, std::move(frame)).status(); }

  static void ExpectRefusedForNow(const Connection& connection, const char* limit) {
    ByteCall call(connection, "/fovea.v1.ModelService/ListModels");
    EXPECT_THAT(call.Finish({""}), IsPast(limit));
    EXPECT_THAT(std::atoi(call.Trailer("grpc-retry-pushback-ms").c_str()),
                testing::AllOf(testing::Ge(500), testing::Lt(1500)));
  }

  std::optional<Connection> connection_;
};

TEST_F(Capped, APicturesSideAndAreaAtTheirDefaults) {
  StartCapped({}, 1536);
  EXPECT_OK(Predict(GrayFrame(131'072, 8)));
  EXPECT_THAT(Predict(GrayFrame(131'073, 8)), IsPast("--max-frame-side"));
  EXPECT_OK(Predict(GrayFrame(25'000, 10'000)));
  EXPECT_THAT(Predict(GrayFrame(25'000, 10'001)), IsPast("--max-frame-pixels"));
}

TEST_F(Capped, AMessagesBytesAtTheirDefault) {
  StartCapped({}, 1536);
  v1::PredictImageRequest request;
  v1::RawPixels& pixels = *(*request.mutable_frame() = GrayFrame(8, 1)).mutable_pixels();
  const auto send = [&](size_t bytes) {
    pixels.clear_strides();
    pixels.add_strides(bytes - 100);
    pixels.mutable_data()->resize(bytes - 100);
    pixels.set_strides(0, pixels.strides(0) + bytes - request.ByteSizeLong());
    pixels.mutable_data()->resize(pixels.strides(0));
    EXPECT_EQ(request.ByteSizeLong(), bytes);
    return connection_->Call<v1::PredictImageResponse>(request).status();
  };
  EXPECT_OK(send(256 * kMebibyte));
  EXPECT_THAT(send(256 * kMebibyte + 1), IsPast("268435456"));
}

TEST_F(Capped, AMessagesFieldsAreCountedBeforeItIsParsed) {
  StartCapped({});
  const auto send_empty_points = [&](int count) {
    std::string bytes = "\x12";
    bytes += '\0';
    while (std::ssize(bytes) < 2 * count) bytes += bytes;
    bytes.resize(2L * count);
    return ByteCall(*connection_, "/fovea.v1.LocalizationService/Memorize").Finish({bytes});
  };
  const int64_t before = PeakBytes(*server_);
  EXPECT_THAT(send_empty_points(10'000'000), IsPast("--max-message-fields"));  // Parsed, they take 600 MB.
  EXPECT_LT(PeakBytes(*server_) - before, 100 * kMebibyte);
  EXPECT_THAT(send_empty_points(1'000'001), IsPast("--max-message-fields"));
  EXPECT_THAT(send_empty_points(1'000'000), IsPast("1000000 points"));
}

TEST_F(Capped, ASmallFileThatClaimsAHugePictureCostsNothing) {
  StartCapped({});
  const int64_t before = PeakBytes(*server_);
  v1::Frame frame;
  frame.set_still(ReadFile(SamplePath("chelsea.png")).replace(18, 2, "\x3E\x80").replace(22, 2, "\x3E\x80"));
  EXPECT_THAT(Predict(frame), IsPast("16000x16000"));
  EXPECT_THAT(Upload(*connection_, frame), IsPast("16000x16000"));
  (frame = GrayFrame(8, 8)).mutable_pixels()->set_height(2'000'000'000);
  EXPECT_THAT(Predict(frame), IsPast("--max-frame-side"));
  EXPECT_LT(PeakBytes(*server_) - before, 50 * kMebibyte);
}

TEST_F(Capped, AStillThatTakesTooMuchToDecodeIsRefusedFromItsHeader) {
  StartCapped({});
  const int64_t before = PeakBytes(*server_);
  v1::Frame frame;
  // 15000x15000 is within the limits, but interlaced, and with 16 bits, all of it is held at six bytes a pixel.
  std::string png = ReadFile(SamplePath("chelsea.png")).replace(18, 2, "\x3A\x98").replace(22, 2, "\x3A\x98");
  png[24] = 16;
  png[28] = 1;
  frame.set_still(png);
  EXPECT_THAT(Predict(frame), IsPast("--max-still-bytes"));
  EXPECT_THAT(Upload(*connection_, frame), IsPast("--max-still-bytes"));
  EXPECT_LT(PeakBytes(*server_) - before, 50 * kMebibyte);
}

TEST_F(Capped, StreamsInAllAndForOneCaller) {
  StartCapped(TlsFlags() + TokenFlags() + Words{"--max-streams", "3", "--max-caller-streams", "2"});
  const Connection user = Connect(kUserToken), other = Connect(kOtherUserToken);
  ASSERT_OK_AND_ASSIGN(const auto first, PredictStream::Open(user, {}));
  ASSERT_OK_AND_ASSIGN(const auto second, PredictStream::Open(user, {}));
  ExpectRefusedForNow(user, "--max-caller-streams");
  ASSERT_OK_AND_ASSIGN(const auto third, PredictStream::Open(other, {}));
  ExpectRefusedForNow(other, "--max-streams");
  EXPECT_OK(ByteCall(other, "/grpc.health.v1.Health/Check").Finish({""}));
  first->CloseSending();
  ASSERT_OK(first->Receive());
  EXPECT_OK(TryReading(user));
}

TEST_F(Capped, BytesInAllQueues) {
  StartCapped({"--max-total-bytes", "1MiB"});
  LoadedVersion model = FusionOfOne("pqft");
  model.payload.resize(kMebibyte);
  const std::string file = ExportOf(model);
  const std::unique_ptr<ClientCall> import = connection_->Start(*v1::ImportModelRequest::descriptor());
  v1::ImportModelRequest request;
  request.mutable_open()->set_name("held");
  import->Write(request);
  const auto hold = [&](size_t from, size_t to) {
    request.set_chunk(file.substr(from, to - from));
    return import->Write(request) && server_->Shows(fmt::format("fovea_queued_bytes {}\n", to));
  };
  constexpr size_t kHalf = kMebibyte / 2;
  ASSERT_TRUE(hold(0, kHalf - 1));
  EXPECT_OK(TryReading(*connection_));
  ASSERT_TRUE(hold(kHalf - 1, kHalf));
  ExpectRefusedForNow(*connection_, "--max-total-bytes");
  import->Cancel();
  EXPECT_TRUE(Eventually([&] { return TryReading(*connection_).ok(); }));
}

TEST_F(Capped, UploadsModelsAndPoints) {
  const v1::Frame frame = GrayFrame(100, 100);
  StartCapped({"--frame-cache-bytes", std::to_string(frame.ByteSizeLong() + 512), "--frame-cache-seconds", "0.3",
               "--max-model-bytes", "1024", "--max-points", "3"});
  EXPECT_OK(Upload(*connection_, frame));
  EXPECT_THAT(Upload(*connection_, GrayFrame(100, 101)), IsPast("--frame-cache-bytes"));
  EXPECT_TRUE(server_->Shows("fovea_upload_bytes 0\n"));

  const auto import = [&](size_t bytes) {
    // An empty `geometric`, given again and again, pads the payload. Its length of 0 can take one byte or two.
    constexpr char kTag = v1::Fusion::kGeometricFieldNumber << 3 | 2;
    LoadedVersion model = FusionVersion("members { model: 'pqft' weight: 1 } geometric { offset: 1 }");
    if (model.payload.size() % 2 != bytes % 2) model.payload += std::string{kTag, '\x80', 0};
    while (model.payload.size() < bytes) model.payload += std::string{kTag, 0};
    v1::ImportModelRequest::Open open;
    open.set_name("lab");
    return ImportModel(*connection_, open, [file = ExportOf(model)]() mutable { return std::exchange(file, ""); });
  };
  EXPECT_OK(import(1024));
  EXPECT_THAT(import(1025), IsPast("--max-model-bytes"));

  v1::MemorizeRequest points;
  *points.mutable_frame() = frame;
  for (int i = 0; i < 3; ++i) points.add_points();
  EXPECT_OK(connection_->Call<v1::MemorizeResponse>(points));
  points.add_points();
  EXPECT_THAT(connection_->Call<v1::MemorizeResponse>(points), IsPast("the limit is 3"));
}

}  // namespace
}  // namespace fovea
