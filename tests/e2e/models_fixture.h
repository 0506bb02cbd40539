#pragma once

#include "tests/e2e/programs.h"
#include "tests/support/exports.h"

namespace fovea {

class ModelsCommand : public testing::Test {
 protected:
  Outcome Models(const Words& arguments) const { return Fovea(Words{"models"} + arguments + Words{"--state", state_}); }

  // Returns standard output.
  std::string Succeeds(const Words& arguments) const {
    const Outcome outcome = Models(arguments);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.out;
  }

  void Fails(const Words& arguments, int exit_code, const std::string& message) const {
    const Outcome outcome = Models(arguments);
    EXPECT_EQ(outcome.exit_code, exit_code) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }

  // Returns the file's path.
  std::string Exported(const LoadedVersion& loaded) const {
    WriteFile(scratch_ / "exported", ExportOf(loaded));
    return scratch_ / "exported";
  }

  const ScratchFolder scratch_;
  const std::string state_ = scratch_ / "state";
};

}  // namespace fovea
