// Writes what the talk network would be given for each face of some clips, so that it trains on exactly that:
// talk-cues CLIP... > FILE. Each clip is also seen in several worse ways. training/talk/tracks.py reads the result.
#include <cstdio>

#include <opencv2/core/utility.hpp>

#include "fovea/base/status.h"
#include "fovea/frame/render.h"
#include "fovea/media/reader.h"
#include "src/face/face_finder.h"
#include "src/face/learned_faces.h"
#include "src/talk/talk_cues.h"

namespace fovea {
namespace {

struct Variant {
  int halvings = 0;  // Of the picture.
  int stride = 1;    // It keeps one frame in so many.
  double tempo = 1;
};

constexpr auto kVariants =
    std::to_array<Variant>({{}, {0, 1, 1.2}, {1, 1, 0.9}, {1, 1, 1.1}, {2, 1, 1}, {0, 2, 1.15}, {1, 3, 1}, {0, 5, 1}});

// As a detector with another bias would have it.
Face Misplaced(Face face, cv::RNG random) {
  const auto error = [&](float share) { return face.box.width * share * static_cast<float>(random.gaussian(1)); };
  face.mouth += cv::Point2f{error(0.04F), error(0.04F)};
  face.box.width += error(0.15F);
  return face;
}

// A row of floats for each mouth.
void WriteTick(const cv::Vec4f& place, const TalkTick& tick, std::span<const TrackedFace> faces) {
  const TalkTick::Sound sound = tick.sound.value_or(TalkTick::Sound{});
  for (const auto& [id, cues] : tick.mouths) {
    const cv::Point2f middle = MiddleOf(std::ranges::find(faces, id, &TrackedFace::id)->face.box);
    const std::array head = {static_cast<float>(id), middle.x, middle.y, tick.frame_ticks};
    std::fwrite(&place, sizeof(place), 1, stdout);
    std::fwrite(&head, sizeof(head), 1, stdout);
    std::fwrite(&cues, sizeof(cues), 1, stdout);
    std::fwrite(&sound, sizeof(sound), 1, stdout);
  }
}

absl::Status WriteCues(int number, const std::string& clip) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(clip, {}));
  reader->Listen();
  FaceFinder finder({std::shared_ptr<void>(), &LearnedFaces()}, {});
  FrameWindow window;
  std::vector<TalkCues> cues(kVariants.size(), TalkCues(finder.detail()));
  std::array<int, kVariants.size()> ticks{};
  for (int index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> next, reader->Next());
    if (!next) return absl::OkStatus();
    window = window.Advance(std::make_shared<const Frame>(next->picture, next->time, finder.detail()));
    FaceFinder::Work work = finder.Plan(window);
    finder.Measure(window, work);
    const std::vector<TrackedFace> found = finder.Update(window, work);
    std::vector<float> sound;
    for (const int16_t sample : next->sound.samples) sound.push_back(static_cast<float>(sample) / 32768);

    for (int i = 0; i < std::ssize(kVariants); ++i) {
      const auto [halvings, stride, tempo] = kVariants[i];
      if (index % stride != 0) continue;
      const Picture picture = Shrink(next->picture, next->picture.size.width >> halvings);
      const Frame frame(picture, std::chrono::round<Timestamp>(next->time / tempo), finder.detail(), sound);
      std::vector<TrackedFace> faces = found;
      for (TrackedFace& tracked : faces) {
        const uint64_t seed = (number * 1'000 + tracked.id * 10 + i) * 0x9E3779B97F4A7C15;
        if (i > 0) tracked.face = Misplaced(tracked.face, seed);
      }
      for (const TalkTick& tick : cues[i].Update(frame, faces)) {
        WriteTick(cv::Vec4i(number, i, ticks[i]++, index), tick, faces);
      }
    }
  }
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  cv::setNumThreads(1);
  for (int i = 1; i < argc; ++i) {
    if (const absl::Status status = fovea::WriteCues(i - 1, argv[i]); !status.ok()) {
      fmt::print(stderr, "{}: {}\n", argv[i], fovea::Message(status));
      return 1;
    }
  }
}
