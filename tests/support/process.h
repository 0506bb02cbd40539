#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/support/files.h"

namespace fovea {

struct Outcome {
  int exit_code = 0;  // 128 plus the signal, if one ended the program.
  std::string out;
  std::string err;
};

// A running program. No shell reads its arguments. It is killed if it outlives the object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const std::string& input_file = "/dev/null");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void Signal(int signal) const;
  std::string ErrSoFar() const;
  Outcome Wait();

 private:
  ScratchFolder folder_;
  pid_t id_ = 0;
};

inline Outcome RunProgram(const std::vector<std::string>& command, const std::string& input_file = "/dev/null") {
  return Process(command, input_file).Wait();
}

// Runs ffmpeg and returns its standard output. Throws if it fails.
std::string Ffmpeg(std::vector<std::string> arguments);

}  // namespace fovea
