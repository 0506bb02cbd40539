// Writes what the video network would be given for each frame of a clip, so that it trains on exactly that:
// gaze-cues APPEARANCE_WEIGHTS CLIP N > FILE writes every Nth step. training/gaze/clips.py reads the result.
#include <cstdio>
#include <fstream>
#include <sstream>

#include <opencv2/core/utility.hpp>

#include "fovea/base/status.h"
#include "fovea/gaze/pipeline.h"
#include "fovea/media/reader.h"
#include "src/gaze/analysis.h"
#include "src/saliency/learned/learned.h"

namespace fovea {
namespace {

absl::Status WriteCues(const std::string& weights_file, const std::string& clip, int stride) {
  FOVEA_ASSIGN_OR_RETURN(nn::Weights weights,
                         nn::Weights::Parse((std::ostringstream() << std::ifstream(weights_file).rdbuf()).str()));
  const LearnedGaze model(std::move(weights), {}, {});
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(clip, {}));
  Pipeline shots;
  std::shared_ptr<const TemporalSaliencyState> state;
  for (int32_t index = 0, step = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, reader->Next());
    if (!next) return absl::OkStatus();
    const auto frame = std::make_shared<const Frame>(next->picture, next->time);
    const auto before = std::exchange(state, model.Follow(shots.Plan(frame).window, state));
    if (state == before || ++step % stride != 0) continue;
    const auto [inside, planes] = LearnedGaze::CuesOf(*state);
    const cv::Size grid = frame->size(View::k88);
    const std::array head = {index,      inside.x,    inside.y,    inside.width, inside.height,
                             grid.width, grid.height, planes.rows, planes.cols,  planes.channels()};
    std::fwrite(head.data(), sizeof(head), 1, stdout);
    std::fwrite(planes.data, planes.elemSize(), planes.total(), stdout);
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  cv::setNumThreads(1);
  const absl::Status status = argc == 4 ? fovea::WriteCues(argv[1], argv[2], std::stoi(argv[3]))
                                        : fovea::InvalidArgument("name the weights, a clip and a stride");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
