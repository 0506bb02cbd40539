#include "src/table/gaze/onsets.h"

#include <cctype>

#include "fovea/base/status.h"

namespace fovea {

void OnsetTracker::Start(double time) {
  onset_ = time;
  owner_.reset();
}

std::optional<double> OnsetTracker::OnsetOf(std::string_view stimulus, int64_t line) {
  if (onset_ && owner_ == stimulus) return onset_;
  auto presentation = presentations_.find(stimulus);
  if (presentation == presentations_.end()) presentation = presentations_.emplace(stimulus, Presentation{line}).first;
  if (owner_) Stop();
  if (onset_) {
    owner_ = stimulus;
    presentation->second.aligned = true;
  }
  return onset_;
}

std::map<std::string, int64_t> OnsetTracker::Unaligned() const {
  std::map<std::string, int64_t> unaligned;
  for (const auto& [stimulus, presentation] : presentations_) {
    if (!presentation.aligned) unaligned[stimulus] = presentation.first_line;
  }
  return unaligned;
}

absl::Status MissingOnset(std::string_view file, int64_t line, std::string_view onset_message) {
  return InvalidArgument(
      "{}, line {}: the trial that starts here has no {}, so its onset is unknown; export the whole trial, drop it, or "
      "give another GazeFormat::onset_message",
      file, line, onset_message.empty() ? "stimulus start event" : fmt::format("message \"{}\"", onset_message));
}

bool HasWords(std::string_view message, std::string_view words) {
  const auto in_word = [&](size_t at) {
    return at < message.size() && (std::isalnum(static_cast<unsigned char>(message[at])) != 0 || message[at] == '_');
  };
  for (size_t at = message.find(words); at != std::string_view::npos; at = message.find(words, at + 1)) {
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + words.size())) return true;
  }
  return false;
}

}  // namespace fovea
