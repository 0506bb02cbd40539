// The budget against the memory that the system says a real server takes.
#include <google/protobuf/text_format.h>

#include "fovea/wire/convert.h"
#include "tests/operation/secured.h"

namespace fovea {
namespace {

class StreamMemory : public SecuredServer {
 protected:
  // Opens a camera and leaves it with a full window of frames.
  absl::Status AddCamera(const std::string& options) {
    v1::PredictRequest request;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(options, request.mutable_open()->mutable_options()));
    std::unique_ptr<ClientCall> call = connection_->Start(*v1::PredictRequest::descriptor());
    v1::PredictResponse response;
    for (int frame = 0; frame <= 4; ++frame) {
      call->Write(request);
      if (const absl::StatusOr<bool> read = call->Read(response); !read.ok()) return read.status();
      *request.mutable_frame() = ToProto({Picture::FromMat(picture_), std::chrono::milliseconds(200) * frame}, frame);
    }
    cameras_.push_back(std::move(call));
    return absl::OkStatus();
  }

  void StartWith(const Words& flags) {
    Start(flags + Words{"--threads", "1"});
    connection_ = Connection::To(server_->address());
  }

  double StateBytes() const {
    const std::string metrics = server_->Metrics(), series = "\nfovea_state_bytes ";
    return std::stod(metrics.substr(metrics.find(series) + series.size()));
  }

  const cv::Mat3b picture_ = DecodeWithFfmpeg(SamplePath("astronaut.png"), {960, 540}, 1).at(0);
  std::optional<Connection> connection_;
  std::vector<std::unique_ptr<ClientCall>> cameras_;
};

TEST_F(StreamMemory, CamerasThatDoNotFitAreRefusedUntilOneLeaves) {
  StartWith({"--max-total-bytes", "64MiB"});
  absl::Status status;
  while (status.ok() && cameras_.size() < 20) status = AddCamera("analyses: ANALYSIS_FACES");
  EXPECT_THAT(status, StatusIs(Code::kResourceExhausted, "try again later"));
  ASSERT_THAT(cameras_.size(), testing::AllOf(testing::Ge(1), testing::Le(6)));  // Three frames alone take 4.5 MiB.
  EXPECT_OK(TryReading(*connection_));
  cameras_.pop_back();
  EXPECT_TRUE(Eventually([&] { return AddCamera("analyses: ANALYSIS_FACES").ok(); }));
}

#ifndef __SANITIZE_ADDRESS__  // It has an allocator of its own, which holds freed memory back.
TEST_F(StreamMemory, IsCountedInFullAndGoesBackToTheSystem) {
  for (const char* options : {"", "analyses: ANALYSIS_FACES", "analyses: ANALYSIS_BALLS", "crop { aspect: 0.5625 }"}) {
    StartWith({});
    for (int i = 0; i < 3; ++i) ASSERT_OK(AddCamera(options));  // What is made once, such as compiled networks.
    const int64_t before = ResidentBytesOf(*server_);
    for (int i = 0; i < 20; ++i) ASSERT_OK(AddCamera(options));
    const int64_t growth = ResidentBytesOf(*server_) - before;
    EXPECT_LT(growth, StateBytes()) << options;
    EXPECT_GT(growth, StateBytes() / 5) << options;
    cameras_.clear();
    EXPECT_TRUE(Eventually([&] { return ResidentBytesOf(*server_) < before + growth / 2; })) << options;
  }
}
#endif

}  // namespace
}  // namespace fovea
