// A server on a loopback port, and the messages that tests send to it.
#pragma once

#include <opencv2/core.hpp>

#include "fovea/client/client.h"
#include "fovea/wire/convert.h"
#include "server/server.h"
#include "tests/support/eventually.h"
#include "tests/support/files.h"
#include "tests/support/footage.h"
#include "tests/support/status_matchers.h"

namespace fovea {

using Code = absl::StatusCode;

class TestServer {
 public:
  explicit TestServer(ServerLimits limits = {}, int workers = 2, const std::string& state = "")
      : server_(Server::Start({.listen = "127.0.0.1:0",
                               .workers = workers,
                               .state = state.empty() ? scratch_ / "state" : state,
                               .limits = limits})
                    .value()),
        connection_(Connection::To(server_->address())) {}

  Server* operator->() { return server_.get(); }
  const Connection& connection() const { return connection_; }

  std::unique_ptr<PredictStream> Open(const std::string& model = "", v1::Overload overload = v1::OVERLOAD_LOSSLESS) {
    return PredictStream::Open(connection_, OpenRequest(model, overload).open()).value();
  }

  // A Predict call that is open, with none of the client's own restraint.
  std::unique_ptr<ClientCall> OpenRaw(const std::string& model = "", v1::Overload overload = v1::OVERLOAD_LOSSLESS) {
    std::unique_ptr<ClientCall> call = connection_.Start(*v1::PredictRequest::descriptor());
    call->Write(OpenRequest(model, overload));
    v1::PredictResponse response;
    EXPECT_TRUE(call->Read(response).value_or(false));
    return call;
  }

  // The value on the line of /metrics that starts with `series`, or -1.
  double Metric(const std::string& series) const {
    const std::string text = server_->MetricsText();
    const size_t line = text.find("\n" + series + " ");
    return line == std::string::npos ? -1 : std::stod(text.substr(line + series.size() + 2));
  }

  bool BecomesIdle() const {
    return Eventually([this] {
      return Metric(R"(fovea_open_calls{rpc="GazeService/Predict"})") == 0 && Metric("fovea_queued_bytes") == 0 &&
             Metric(R"(fovea_queued_messages{rpc="GazeService/Predict"})") == 0;
    });
  }

  static v1::PredictRequest OpenRequest(const std::string& model, v1::Overload overload) {
    v1::PredictRequest request;
    request.mutable_open()->mutable_options()->mutable_model()->set_name(model);
    request.mutable_open()->set_overload(overload);
    return request;
  }

 private:
  ScratchFolder scratch_;
  std::unique_ptr<Server> server_;
  Connection connection_;
};

inline v1::Frame FrameOf(const cv::Mat& pixels, uint32_t index = 0) {
  return ToProto({Picture::FromMat(pixels), std::chrono::milliseconds(50) * index}, index);
}

inline v1::PredictRequest RequestOf(v1::Frame frame) {
  v1::PredictRequest request;
  *request.mutable_frame() = std::move(frame);
  return request;
}

inline std::vector<v1::Frame> SampleFrames(int count, cv::Size size = {352, 200}) {
  std::vector<v1::Frame> frames;
  for (const cv::Mat3b& pixels : DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), size, count)) {
    frames.push_back(FrameOf(pixels, frames.size()));
  }
  return frames;
}

inline Map MapOf(const v1::Prediction& prediction) { return FromProto(prediction.map()).value(); }

// Sends all frames, as fast as the stream takes them, and collects the answers.
template <typename Stream>
std::vector<typename Stream::Answer> Exchange(Stream& stream, const std::vector<v1::Frame>& frames) {
  const std::jthread sender([&] {
    for (const v1::Frame& frame : frames) stream.Send(frame);
    stream.CloseSending();
  });
  std::vector<typename Stream::Answer> answers;
  while (true) {
    auto answer = stream.Receive();
    EXPECT_OK(answer);
    if (!answer.ok() || !answer->has_value()) return answers;
    answers.push_back(**answer);
  }
}

// The predictions that are left on a raw call, and how it ends.
inline std::pair<std::vector<v1::Prediction>, absl::Status> ReadToEnd(ClientCall& call) {
  std::vector<v1::Prediction> predictions;
  for (v1::PredictResponse response;; predictions.push_back(response.prediction())) {
    const absl::StatusOr<bool> more = call.Read(response);
    if (!more.value_or(false)) return {predictions, more.status()};
  }
}

}  // namespace fovea
