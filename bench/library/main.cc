// Usage: bench-library JOB ARGUMENTS. bench/run calls it; jobs.h names the arguments.
#include <map>

#include <fmt/format.h>

#include "bench/library/jobs.h"
#include "src/program/process_tuning.h"

int main(int argc, char** argv) {
  using namespace fovea;
  const std::map<std::string, int64_t (*)(JobArguments)> jobs = {
      {"nothing", [](JobArguments) -> int64_t { return 1; }},
      {"frames", AnalyseFrames},
      {"anticipate", AnticipateRows},
      {"crop", CropFrames},
      {"encode", EncodeFrames},
      {"calibrate", CalibrateHead},
      {"score", ScoreFrames},
      {"train-fusion", FitFrames},
      {"train-trajectory", TrainOnRows},
      {"train-faces", TrainOnFaces},
      {"versions", ListStoredVersions},
      {"repeat-version", RepeatStoredVersion},
      {"small-calls", TimeSmallCalls},
  };
  TuneHeapForStills(1);  // The best that the command line does, so that page faults do not raise the floor.
  TuneLibraries();
  const std::vector<std::string> words(argv + 1, argv + argc);
  const int64_t answers = jobs.at(words.at(0))(std::span(words).subspan(1));
  fmt::print(stderr, "{} answers\n", answers);
  return answers > 0 ? 0 : 1;
}
