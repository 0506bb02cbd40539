#include "src/media/sound/sound_buffer.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "src/frame/sound_limits.h"
#include "src/media/sound/resampler.h"

namespace fovea {
namespace {

// Room for four seconds of stereo, or for a span with each packet that a video decoder may hold back.
constexpr int64_t kMaxRunBytes = 256 << 10;
constexpr int64_t kResamplerBytes = 2 * kMebibyte;  // At the worst of the rates that a piece may have.
constexpr int64_t kSamplesInMillisecond = kSoundRate / 1000;

int64_t SampleAt(Timestamp time) { return av_rescale(time.count(), kSoundRate, kMicroseconds.den); }

int64_t BytesOfRun(const SoundRun& run) {
  constexpr int64_t kOverhead = 64;
  return kOverhead + static_cast<int64_t>(run.samples.capacity() * sizeof(int16_t));
}

// The mean of the two channels, unless one is wired the wrong way round, so that the mean would cancel them.
std::vector<int16_t> MixedToMono(const std::vector<int16_t>& left, const std::vector<int16_t>& right) {
  const size_t count = left.size();
  float product = 0, energy = 0;
#pragma omp simd reduction(+ : product, energy)
  for (size_t i = 0; i < count; ++i) {
    const float l = left[i], r = right[i];
    product += l * r;
    energy += l * l + r * r;
  }
  constexpr float kOpposed = -0.8F;  // A correlation. Wide music stays above it.
  const int sign = 2 * product < kOpposed * energy ? -1 : 1;
  std::vector<int16_t> mono(count);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) mono[i] = static_cast<int16_t>((left[i] + sign * right[i]) >> 1);
  return mono;
}

}  // namespace

struct SoundBuffer::State {
  std::deque<SoundRun> runs;  // In the order in which they came.
  int64_t bytes = 0;
  size_t fresh = 0;                 // How many have come since the last span was cut.
  std::optional<int64_t> last_end;  // Of that span.
  std::optional<SoundResampler> resampler;

  void Keep(SoundRun run) {
    bytes += BytesOfRun(run);
    runs.push_back(std::move(run));
    ++fresh;
    while (bytes > kMaxRunBytes) DropFirst();
  }

  void DropFirst() {
    bytes -= BytesOfRun(runs.front());
    runs.pop_front();
  }

  absl::Status Resample(const AVFrame& sound, Timestamp start, int64_t slack) {
    if (!resampler) resampler.emplace();
    FOVEA_ASSIGN_OR_RETURN(std::vector<SoundRun> made, resampler->Convert(sound, SampleAt(start), slack));
    for (SoundRun& run : made) Keep(std::move(run));
    return absl::OkStatus();
  }
};

SoundBuffer::SoundBuffer() : state_(std::make_unique<State>()) {}
SoundBuffer::SoundBuffer(SoundBuffer&&) noexcept = default;
SoundBuffer::~SoundBuffer() = default;

absl::Status SoundBuffer::Add(const Sound& piece) {
  if (piece.samples.empty()) return absl::OkStatus();
  FOVEA_RETURN_IF_ERROR(CheckSound(piece.rate, piece.channels, std::ssize(piece.samples)));
  if (piece.rate == kSoundRate && piece.channels <= 2) {
    state_->Keep({SampleAt(piece.start), piece.channels, piece.samples});
    return absl::OkStatus();
  }
  const Owned<AVFrame> sound = NewFrame();
  sound->format = AV_SAMPLE_FMT_S16;
  sound->sample_rate = piece.rate;
  sound->ch_layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = piece.channels};
  sound->nb_samples = static_cast<int>(piece.samples.size()) / piece.channels;
  sound->data[0] = reinterpret_cast<uint8_t*>(const_cast<int16_t*>(piece.samples.data()));  // It is only read.
  return state_->Resample(*sound, piece.start, kSamplesInMillisecond);
}

absl::Status SoundBuffer::Add(const AVFrame& decoded, Timestamp start) {
  return state_->Resample(decoded, start, 10 * kSamplesInMillisecond);
}

Sound SoundBuffer::SpanBefore(Timestamp time) {
  State& state = *state_;
  const int64_t end = SampleAt(time), start = end - kSoundSamples;
  const bool another_video = state.last_end && end < *state.last_end;
  while (another_video && state.runs.size() > state.fresh) state.DropFirst();
  while (!state.runs.empty() && state.runs.front().end() <= start) state.DropFirst();
  state.last_end = end;
  state.fresh = 0;

  int64_t first = end, last = start;
  for (const SoundRun& run : state.runs) {
    if (run.start >= end || run.end() <= start) continue;
    first = std::min(first, std::max(start, run.start));
    last = std::max(last, std::min(end, run.end()));
  }
  if (first >= last) return {};
  std::vector<int16_t> left(last - first), right(last - first);
  for (const SoundRun& run : state.runs) {
    const int64_t from = std::max(first, run.start), count = std::min(last, run.end()) - from;
    if (count <= 0) continue;
    const int16_t* samples = &run.samples[(from - run.start) * run.channels];
    int16_t *to_left = &left[from - first], *to_right = &right[from - first];
    if (run.channels == 1) {
      std::copy_n(samples, count, to_left);
      std::copy_n(samples, count, to_right);
      continue;
    }
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) {
      to_left[i] = samples[2 * i];
      to_right[i] = samples[2 * i + 1];
    }
  }
  return {.samples = MixedToMono(left, right), .start = Timestamp(av_rescale(first, kMicroseconds.den, kSoundRate))};
}

int64_t SoundBuffer::MostBytes() const { return kMaxRunBytes + (state_->resampler ? kResamplerBytes : 0); }

std::vector<float> FrameSamples(const Sound& span, Timestamp time) {
  const int64_t offset = SampleAt(span.start) - (SampleAt(time) - kSoundSamples), count = std::ssize(span.samples);
  if (count == 0 || offset < 0 || offset + count > kSoundSamples) return {};
  std::vector<float> samples(kSoundSamples);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) samples[offset + i] = static_cast<float>(span.samples[i]) / 32768;
  return samples;
}

}  // namespace fovea
