// Prints where people look by a stored model, and encodes a 9:16 clip, with no server: vertical STATE MODEL IN OUT.mp4
#include <fovea/base/status.h>
#include <fovea/encode.h>

absl::Status Run(const char* state, const char* model, const char* input, const char* output) {
  const fovea::AnalyzerOptions options = {.models = fovea::ModelSource::StateFolder(state), .saliency = {model}};
  FOVEA_ASSIGN_OR_RETURN(const auto analyzer, fovea::Analyzer::Create(options));
  FOVEA_ASSIGN_OR_RETURN(const auto reader, fovea::MediaReader::Open(input, {}));
  FOVEA_RETURN_IF_ERROR(analyzer.Run(*reader, [](const fovea::Picture&, const fovea::Prediction& prediction) {
    if (prediction.gaze) fmt::print("{:.1f},{:.1f}\n", prediction.gaze->point.x, prediction.gaze->point.y);
    return absl::OkStatus();
  }));
  return fovea::EncodeFile(input, output, {.aspect = 9.0 / 16, .job = {.analyzer = options}}).status();
}

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 5 ? Run(argv[1], argv[2], argv[3], argv[4]) : fovea::InvalidArgument("give STATE MODEL IN OUT.mp4");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
