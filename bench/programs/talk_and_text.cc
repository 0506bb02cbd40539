// What `talking` and `text` add to the CPU time of reading and analysing some clips: bench-talk_and_text CLIP...
#include <opencv2/core/utility.hpp>

#include "bench/programs/stopwatch.h"
#include "fovea/analyzer.h"
#include "fovea/base/status.h"
#include "src/media/sound/sound_buffer.h"
#include "src/talk/talk_detector.h"

namespace fovea {
namespace {

struct Costs {
  double frames = 0, faces = 0;
  double deaf_reading = 0, reading = 0, analysis = 0, with_text = 0, talk = 0;  // Milliseconds.

  void Print() const {
    const double heard = reading - deaf_reading + talk, text = with_text - analysis;
    const double rest = deaf_reading + analysis - talk;
    fmt::print("{:.1f} faces and {:.2f} ms a frame; talk adds {:.1f}%, text {:.1f}%, and both {:.1f}%\n",
               faces / frames, rest / frames, 100 * heard / rest, 100 * text / rest, 100 * (heard + text) / rest);
  }
};

// A second reader, which does not listen, and a second detector show the shares of the first ones.
absl::Status AddCosts(const std::string& clip, Costs& costs) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(clip, {.threads = 1}));
  FOVEA_ASSIGN_OR_RETURN(const auto deaf_reader, MediaReader::Open(clip, {.threads = 1}));
  FOVEA_ASSIGN_OR_RETURN(Analyzer plain, Analyzer::Create({.analyses = {"map", "fixations", "faces"}}));
  FOVEA_ASSIGN_OR_RETURN(Analyzer with_text, Analyzer::Create({.analyses = {"map", "fixations", "faces", "text"}}));
  reader->Listen();
  TalkDetector detector(Detail::k704);
  std::array runs = {std::pair(&plain, &costs.analysis), std::pair(&with_text, &costs.with_text)};
  for (Stopwatch watch;; ++costs.frames) {
    watch.LapMilliseconds();
    FOVEA_RETURN_IF_ERROR(deaf_reader->Next().status());
    costs.deaf_reading += watch.LapMilliseconds();
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
    costs.reading += watch.LapMilliseconds();
    if (!timed) return absl::OkStatus();
    Prediction prediction;
    for (const auto& [analyzer, milliseconds] : runs) {
      FOVEA_ASSIGN_OR_RETURN(prediction, analyzer->Analyze(*timed));
      *milliseconds += watch.LapMilliseconds();
    }
    if (cv::theRNG()(2) == 0) std::swap(runs[0], runs[1]);  // The second finds the caches warm.
    const Frame frame(timed->picture, timed->time, Detail::k704, FrameSamples(timed->sound, timed->time));
    watch.LapMilliseconds();
    detector.Update(frame, prediction.faces);
    costs.talk += watch.LapMilliseconds();
    costs.faces += static_cast<double>(prediction.faces.size());
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  cv::setNumThreads(1);
  fovea::Costs costs;
  for (int i = 1; i < argc; ++i) {
    if (const absl::Status status = fovea::AddCosts(argv[i], costs); !status.ok()) {
      fmt::print(stderr, "{}: {}\n", argv[i], fovea::Message(status));
      return 1;
    }
  }
  costs.Print();
}
