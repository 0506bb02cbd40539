#include "src/table/eyelink/asc_file.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/ascii.h>

#include "fovea/base/status.h"
#include "src/table/csv/number.h"
#include "src/table/csv/row_parser.h"
#include "src/table/csv/text_file.h"
#include "src/table/gaze/gaze_position.h"

namespace fovea {
namespace {

constexpr std::string_view kAscSpaces = " \t\r";

// The tracker finds each eye's fixations by themselves. Two that overlap for most of the shorter one are one fixation.
std::vector<AscGaze> JoinEyes(std::vector<AscGaze> left, const std::vector<AscGaze>& right) {
  const auto end_of = [](const AscGaze& fixation) { return fixation.start + fixation.length; };
  std::vector<bool> paired(left.size());
  std::vector<AscGaze> right_alone;
  size_t first = 0;
  for (const AscGaze& other : right) {
    while (first < left.size() && end_of(left[first]) <= other.start) ++first;
    bool known = false;
    for (size_t i = first; !known && i < left.size() && left[i].start < end_of(other); ++i) {
      AscGaze& own = left[i];
      const double overlap = std::min(end_of(own), end_of(other)) - std::max(own.start, other.start);
      known = 2 * overlap > std::min(own.length, other.length);
      if (!known || paired[i]) continue;
      paired[i] = true;
      own.x = (own.x + other.x) / 2, own.y = (own.y + other.y) / 2;
    }
    if (!known) right_alone.push_back(other);
  }
  left.insert(left.end(), right_alone.begin(), right_alone.end());
  std::ranges::stable_sort(left, {}, &AscGaze::start);
  return left;
}

class AscParser {
 public:
  explicit AscParser(Eye eye) : wanted_{eye != Eye::kRight, eye != Eye::kLeft} { file_.trials.push_back({.line = 1}); }

  int64_t line() const { return line_; }

  absl::Status AddLine(std::string_view rest) {
    ++line_;
    const bool is_sample = !rest.empty() && absl::ascii_isdigit(rest.front());
    const std::string_view word = TakeWord(rest);
    if (is_sample) {
      if (recording_) AddSample(AscNumber(word), rest);
    } else if (word == "MSG") {
      AddMessage(rest);
    } else if (word == "START") {
      return Start(rest);
    } else if (word == "END") {
      ExtendTrial(AscNumber(TakeWord(rest)));
      recording_ = false;
    } else if (word == "EFIX") {
      AddFixation(rest);
    } else if (word == "SBLINK" || word == "EBLINK") {
      blinking_[TakeWord(rest) == "R"] = word == "SBLINK";
    } else if (word == "PRESCALER") {
      prescaler_ = std::max(1.0, AscNumber(TakeWord(rest)));
    } else if (recording_ && (word == "SAMPLES" || word == "EVENTS")) {
      if (const std::string_view kind = TakeWord(rest); kind == "HREF" || kind == "PUPIL") {
        return InvalidArgument("its positions are {} and not pixels; convert it again with edf2asc -sg -g", kind);
      }
      if (word == "SAMPLES") FindEyes(rest);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<AscFile> Finish() && {
    std::erase_if(file_.trials, [](const AscTrial& trial) { return !(trial.start < trial.end); });
    if (file_.trials.empty()) {
      return InvalidArgument(
          "it has no recording that begins with a START line; convert it again with edf2asc, with its events and "
          "messages, or give GazePreset::kPlain if it is a table");
    }
    std::ranges::stable_sort(file_.samples, {}, &AscGaze::start);
    for (std::vector<AscGaze>& own : fixations_) std::ranges::stable_sort(own, {}, &AscGaze::start);
    file_.fixations = JoinEyes(std::move(fixations_[0]), fixations_[1]);
    return std::move(file_);
  }

 private:
  // A trial starts at a TRIALID message, before or within a recording. Without those, each recording is a trial.
  struct TrialMarks {
    std::optional<double> id_time;
    bool id_came_first = false;
    bool recorded = false;
    bool has_picture = false;
    bool over = false;
  };

  AscTrial& trial() { return file_.trials.back(); }

  void NextTrial() {
    file_.trials.push_back({.line = line_});
    marks_ = {};
  }

  // Extends the current trial to `time`.
  void ExtendTrial(double time) {
    if (!recording_ || std::isnan(time)) return;
    latest_ = std::max(latest_, time);
    if (marks_.over) return;
    trial().start = std::min(trial().start, time);
    trial().end = std::max(trial().end, time + kTick);
    marks_.recorded = true;
  }

  void FindEyes(std::string_view rest) {
    recorded_ = {rest.find("LEFT") != std::string_view::npos, rest.find("RIGHT") != std::string_view::npos};
  }

  absl::Status Start(std::string_view rest) {
    const double time = AscNumber(TakeWord(rest));
    if (time < latest_) return InvalidArgument("the clock runs backwards; give each recording a file of its own");
    if (marks_.recorded && (!marks_.id_came_first || marks_.over)) NextTrial();
    if (!marks_.id_time) trial().line = line_;
    FindEyes(rest);
    recording_ = true;
    blinking_ = {};
    ExtendTrial(time);
    return absl::OkStatus();
  }

  void AddSample(double time, std::string_view rest) {
    if (std::isnan(time)) return;
    ExtendTrial(time);
    EyeMean mean;
    for (size_t eye = 0; eye < recorded_.size(); ++eye) {
      if (!recorded_[eye]) continue;
      const double x = AscNumber(TakeWord(rest)), y = AscNumber(TakeWord(rest));
      const bool whole = !TakeWord(rest).empty();  // The pupil follows, unless the file was cut short here.
      if (whole && wanted_[eye] && !blinking_[eye]) mean.Add({x / prescaler_, y / prescaler_});
    }
    const GazePosition position = mean.value().value_or(GazePosition{NAN, NAN});
    file_.samples.push_back({time, 0, static_cast<float>(position.x), static_cast<float>(position.y)});
  }

  void AddFixation(std::string_view rest) {
    const bool right = TakeWord(rest) == "R";
    std::array<double, 5> numbers{};
    for (double& number : numbers) number = AscNumber(TakeWord(rest));
    const auto [start, end, duration, x, y] = numbers;
    if (!wanted_[right] || !(start <= end) || !IsCoordinate(x) || !IsCoordinate(y) || TakeWord(rest).empty()) return;
    ExtendTrial(end);
    fixations_[right].push_back({start, static_cast<float>(std::min(end - start, 1e9) + kTick),
                                 static_cast<float>(x / prescaler_), static_cast<float>(y / prescaler_)});
  }

  void AddMessage(std::string_view rest) {
    const double sent = AscNumber(TakeWord(rest));
    if (std::isnan(sent)) return;
    // A number before the text says how long ago it happened.
    std::string_view after_offset = rest;
    const double offset = AscNumber(TakeWord(after_offset));
    const bool has_offset = !std::isnan(offset) && after_offset.find_first_not_of(kAscSpaces) != std::string_view::npos;
    if (has_offset) rest = after_offset;
    const std::string text(absl::StripAsciiWhitespace(absl::string_view(rest.data(), rest.size())));
    const double time = has_offset ? sent - offset : sent;
    const std::string_view word = TakeWord(rest);
    if (word == "!CAL") return;
    if (word == "DISPLAY_COORDS" || word == "GAZE_COORDS") ReadScreen(rest);
    if (word == "TRIALID") MarkTrial(time);
    if (text.starts_with("!V IMGLOAD")) {
      if (marks_.has_picture && marks_.recorded && !recording_ && !marks_.id_time) NextTrial();
      marks_.has_picture = true;
    }
    ExtendTrial(sent);
    if (word == "TRIAL_RESULT") marks_.over = true;
    trial().messages.push_back({time, text});
  }

  void MarkTrial(double time) {
    if (recording_ && marks_.id_time) {  // One recording with many trials. What came before the first is left out.
      if (!marks_.over) trial().end = time;
      if (!marks_.id_came_first) trial().start = *marks_.id_time;
    }
    if (marks_.id_time || (marks_.recorded && !recording_)) NextTrial();
    trial().line = line_;
    marks_.id_time = time;
    marks_.id_came_first = !marks_.recorded && !recording_;
  }

  // Left, top, right and bottom. The last two should name the last pixel, but many experiments give the size.
  void ReadScreen(std::string_view rest) {
    std::array<double, 4> edges{};
    if (std::string_view ahead = rest; TakeWord(ahead) == "=") rest = ahead;
    for (double& edge : edges) edge = AscNumber(TakeWord(rest));
    const auto side = [](double last) { return 2 * static_cast<int>(std::ceil(last / 2)); };
    if (edges[0] != 0 || edges[1] != 0 || !IsCoordinate(edges[2]) || !IsCoordinate(edges[3])) return;
    if (edges[2] > 1 && edges[3] > 1) file_.screen = {side(edges[2]), side(edges[3])};
  }

  static constexpr double kTick = 0.5;  // The shortest step between samples.

  const std::array<bool, 2> wanted_;  // Left and right, like the other pairs.
  std::array<bool, 2> recorded_{}, blinking_{};
  std::array<std::vector<AscGaze>, 2> fixations_;
  AscFile file_;
  TrialMarks marks_;
  bool recording_ = false;
  double prescaler_ = 1;
  double latest_ = 0;
  int64_t line_ = 0;
};

}  // namespace

std::string_view TakeWord(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kAscSpaces), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kAscSpaces));
  text.remove_prefix(word.size());
  return word;
}

double AscNumber(std::string_view word) {
  if (const std::optional<double> plain = ReadPlainNumber(word)) return *plain;
  const auto [with_point, with_comma] = ReadNumber(word);
  return (word.find(',') == std::string_view::npos ? with_point : with_comma).value_or(NAN);
}

absl::StatusOr<AscFile> ReadAscFile(const std::filesystem::path& file, Eye eye, const TableOptions& options) {
  const auto read = [&]() -> absl::StatusOr<AscFile> {
    FOVEA_ASSIGN_OR_RETURN(TextFile text, TextFile::Open(file, options.max_bytes));
    AscParser parser(eye);
    std::string unread;
    for (bool ended = false; !ended;) {
      FOVEA_ASSIGN_OR_RETURN(const std::string piece, text.Read());
      ended = piece.empty();
      unread += ended ? "\n" : piece;
      size_t start = 0;
      for (size_t end = 0; (end = unread.find('\n', start)) != std::string::npos; start = end + 1) {
        const absl::Status status = parser.AddLine(std::string_view(unread).substr(start, end - start));
        if (!status.ok()) return WithContext(status, fmt::format("line {}", parser.line()));
      }
      unread.erase(0, start);
      if (unread.size() > kMaxRowBytes) {
        return ResourceExhausted("line {} is longer than {} bytes; convert the file again with edf2asc",
                                 parser.line() + 1, kMaxRowBytes);
      }
    }
    return std::move(parser).Finish();
  };
  absl::StatusOr<AscFile> result = read();
  if (!result.ok()) return WithContext(result.status(), file.native());
  return result;
}

}  // namespace fovea
