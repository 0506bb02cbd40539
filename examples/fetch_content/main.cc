// Prints where people look in each frame, with no server: look VIDEO
#include <fovea/base/status.h>
#include <fovea/gaze/pipeline.h>
#include <fovea/media/reader.h>
#include <fovea/payload/built_in_fusions.h>

namespace {

absl::Status PrintGaze(const std::string& video) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, fovea::MediaReader::Open(video, {}));
  FOVEA_ASSIGN_OR_RETURN(auto densities, fovea::DensityMaker::Create({*fovea::FindBuiltInFusion("learned")}));
  fovea::Pipeline pipeline(std::move(densities), /*fixations=*/1);
  while (true) {
    FOVEA_ASSIGN_OR_RETURN(const auto frame, reader->Next());
    if (!frame) return absl::OkStatus();
    const cv::Point2f gaze = pipeline.Process(frame->picture, frame->time).gaze->point;
    fmt::print("{:.1f},{:.1f}\n", gaze.x, gaze.y);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = argc == 2 ? PrintGaze(argv[1]) : fovea::InvalidArgument("name a video");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
