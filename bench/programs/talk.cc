// What `talking` adds to the CPU time of reading and analysing some clips: bench-talk CLIP...
#include <opencv2/core/utility.hpp>

#include "bench/programs/stopwatch.h"
#include "fovea/analyzer.h"
#include "fovea/base/status.h"
#include "src/media/sound/sound_buffer.h"
#include "src/talk/talk_detector.h"

namespace fovea {
namespace {

// A second reader, which does not listen, and a second detector show the shares of the first ones.
absl::Status TimeTalk(const std::string& clip) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(clip, {.threads = 1}));
  FOVEA_ASSIGN_OR_RETURN(const auto deaf_reader, MediaReader::Open(clip, {.threads = 1}));
  FOVEA_ASSIGN_OR_RETURN(Analyzer analyzer, Analyzer::Create({.analyses = {"map", "fixations", "faces"}}));
  reader->Listen();
  TalkDetector detector;
  double frames = 0, faces = 0, deaf_reading = 0, reading = 0, analysis = 0, talk = 0;
  for (Stopwatch watch;; ++frames) {
    watch.LapMilliseconds();
    FOVEA_RETURN_IF_ERROR(deaf_reader->Next().status());
    deaf_reading += watch.LapMilliseconds();
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
    reading += watch.LapMilliseconds();
    if (!timed) break;
    FOVEA_ASSIGN_OR_RETURN(Prediction prediction, analyzer.Analyze(*timed));
    analysis += watch.LapMilliseconds();
    const Frame frame(timed->picture, timed->time, Detail::k704, FrameSamples(timed->sound, timed->time));
    watch.LapMilliseconds();
    detector.Update(frame, prediction.faces);
    talk += watch.LapMilliseconds();
    faces += static_cast<double>(prediction.faces.size());
  }
  const double sound = reading - deaf_reading, rest = deaf_reading + analysis - talk;
  fmt::print("{}: {:.1f} faces; ms a frame: sound {:.3f}, talk {:.3f}, the rest {:.2f}; {:.1f}% more\n", clip,
             faces / frames, sound / frames, talk / frames, rest / frames, 100 * (sound + talk) / rest);
  return absl::OkStatus();
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  cv::setNumThreads(1);
  for (int i = 1; i < argc; ++i) {
    if (const absl::Status status = fovea::TimeTalk(argv[i]); !status.ok()) {
      fmt::print(stderr, "{}: {}\n", argv[i], fovea::Message(status));
      return 1;
    }
  }
}
