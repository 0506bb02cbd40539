// A clip that shows whether sound and pictures stay in step.
#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace fovea {

// A second of black, with a flash and a beep that start together after 0.6 s.
inline std::string WriteFlashAndBeep(const std::string& file, std::vector<std::string> options) {
  options.insert(options.begin(), {"-f", "lavfi", "-i", "color=s=64x48:r=20:d=1,negate=enable='between(t,0.59,0.69)'",
                                   "-f", "lavfi", "-i", "aevalsrc='sin(6000*t)*between(t,0.6,0.7)':d=1"});
  options.push_back(file);
  Ffmpeg(options);
  return file;
}

// When the last flash and the last beep start, as ffmpeg plays the file.
inline std::pair<double, double> FlashAndBeepTimes(const std::string& file) {
  const std::string log =
      RunProgram({"ffmpeg", "-i", file, "-vf", "blackdetect=d=0.1", "-af",
                  "aresample=async=1:min_hard_comp=0.001,silencedetect=n=0.2:d=0.1", "-f", "null", "-"})
          .err;
  // The end of the file also ends a silence and a black stretch.
  const auto last_but_one = [&](const std::string& key) {
    return std::stod(log.substr(log.rfind(key, log.rfind(key) - 1) + key.size()));
  };
  return {last_but_one("black_end:"), last_but_one("silence_end:")};
}

}  // namespace fovea
