#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/console.h"
#include "client/cli/input/inputs.h"

namespace fovea {

// Prints the rows of stills in the stills' order, however they finish. Thread-safe.
class StillRowPrinter {
 public:
  using Rows = std::vector<std::string>;

  StillRowPrinter(const std::vector<Source>& sources, Console& console) : console_(console) {
    for (const Source& source : sources) {
      if (source.LooksLikeStill()) waiting_[&source];
    }
  }

  void Finish(const Source& source, Rows rows) {
    const std::lock_guard lock(mutex_);
    waiting_[&source] = std::move(rows);
    for (; !waiting_.empty() && waiting_.begin()->second; waiting_.erase(waiting_.begin())) {
      for (const std::string& row : *waiting_.begin()->second) console_.Result(row);
    }
  }

 private:
  Console& console_;
  std::mutex mutex_;
  std::map<const Source*, std::optional<Rows>> waiting_;  // Addresses in one vector rise with the index.
};

}  // namespace fovea
