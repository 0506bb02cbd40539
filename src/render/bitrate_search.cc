#include <cmath>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>

#include "fovea/base/status.h"
#include "src/render/passes.h"

namespace fovea {

// The encoders land a long video on its bitrate, but miss with a short one. Its last pass is then repeated.
absl::StatusOr<EncodedVideo> EncodeAtBitrate(FilePasses& passes, int64_t wanted, const std::filesystem::path& folder) {
  constexpr double kTolerance = 0.02;
  constexpr int kMaxRepeats = 2;
  std::string statistics = folder / ".fovea-passes-XXXXXX";
  if (mkdtemp(statistics.data()) == nullptr) return absl::ErrnoToStatus(errno, "cannot make " + statistics);
  const absl::Cleanup remove_statistics = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(statistics, ignored);
  };
  const RatePass first = {.folder = statistics, .first = true}, second = {.folder = statistics};
  FOVEA_RETURN_IF_ERROR(passes.EncodePass("measuring", wanted, first).status());
  FOVEA_ASSIGN_OR_RETURN(EncodedVideo best, passes.EncodePass("encoding", wanted, second));

  const auto target = static_cast<double>(wanted);
  const auto miss = [&](const EncodedVideo& video) { return std::abs(video.summary.bitrate / target - 1); };
  int64_t asked = wanted;
  for (int repeat = 0; repeat < kMaxRepeats && miss(best) > kTolerance; ++repeat) {
    const double scale = target / best.summary.bitrate;
    const int64_t corrected = 1000 * std::max(1L, std::lround(static_cast<double>(asked) * scale / 1000));
    // A large miss means that the encoder is at its lowest or highest quantiser, so another pass would not help.
    if (scale < 0.5 || scale > 2 || std::exchange(asked, corrected) == corrected) break;
    absl::StatusOr<EncodedVideo> next = passes.EncodePass("adjusting the size", asked, second);
    if (absl::IsCancelled(next.status())) return next;
    if (!next.ok() || miss(*next) >= miss(best)) break;
    best = *std::move(next);
  }
  if (best.summary.bitrate > 1.1 * target) {
    best.summary.notes.emplace_back("the encoder could not go as low as TranscodeOptions::bitrate");
  }
  return best;
}

}  // namespace fovea
