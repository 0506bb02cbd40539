// Prints where people look in each frame, with no server: look VIDEO
#include <fovea/analyzer.h>
#include <fovea/base/status.h>

namespace {

absl::Status PrintGaze(const std::string& video) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, fovea::MediaReader::Open(video, {}));
  FOVEA_ASSIGN_OR_RETURN(const auto analyzer, fovea::Analyzer::Create());
  return analyzer.Run(*reader, [](const fovea::Picture&, const fovea::Prediction& prediction) {
    if (prediction.gaze) fmt::print("{:.1f},{:.1f}\n", prediction.gaze->point.x, prediction.gaze->point.y);
    return absl::OkStatus();
  });
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = argc == 2 ? PrintGaze(argv[1]) : fovea::InvalidArgument("name a video");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
