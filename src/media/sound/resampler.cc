#include "src/media/sound/resampler.h"

#include <algorithm>
#include <cstdlib>

#include "fovea/base/status.h"
#include "fovea/frame/sound.h"
#include "src/media/libav/log_listener.h"

extern "C" {
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

namespace fovea {

void LibavDeleter::operator()(SwrContext* resampler) const { swr_free(&resampler); }

absl::StatusOr<std::vector<SoundRun>> SoundResampler::Convert(const AVFrame& sound, int64_t start, int64_t slack) {
  const LogListener quiet;
  const AVChannelLayout& layout = sound.ch_layout;
  const Format format = {sound.sample_rate, sound.format, layout.nb_channels,
                         layout.order == AV_CHANNEL_ORDER_NATIVE && layout.nb_channels > 2 ? layout.u.mask : 0};
  std::vector<SoundRun> runs;
  const bool ready = format_.rate > 0;
  if (!ready || format != format_ || std::abs(start_ + av_rescale(taken_, kSoundRate, format.rate) - start) > slack) {
    if (ready) Pull(nullptr, 0, runs);
    FOVEA_RETURN_IF_ERROR(Restart(format, start));
  }

  constexpr int kBlockSamples = 4096;  // The library's buffers grow to the most that it is given at once.
  const auto sample_format = static_cast<AVSampleFormat>(format.sample_format);
  std::vector<const uint8_t*> planes(av_sample_fmt_is_planar(sample_format) != 0 ? format.channels : 1);
  const int64_t step = av_get_bytes_per_sample(sample_format) * (format.channels / std::ssize(planes));
  for (int done = 0; done < sound.nb_samples; done += kBlockSamples) {
    for (size_t i = 0; i < planes.size(); ++i) planes[i] = sound.extended_data[i] + done * step;
    Pull(planes.data(), std::min(kBlockSamples, sound.nb_samples - done), runs);
  }
  taken_ += sound.nb_samples;
  return runs;
}

absl::Status SoundResampler::Restart(const Format& format, int64_t start) {
  constexpr int kSlowestRate = 4'000, kFastestRate = 768'000;  // Past these a little input takes much memory.
  format_ = {};
  if (format.rate < kSlowestRate || format.rate > kFastestRate) {
    return InvalidArgument("it has {} samples a second", format.rate);
  }
  AVChannelLayout from{}, to{};
  if (av_channel_layout_from_mask(&from, format.speakers) < 0) av_channel_layout_default(&from, format.channels);
  av_channel_layout_default(&to, std::min(format.channels, 2));
  SwrContext* context = context_.release();  // It keeps its filter, which is slow to make, while the rate stays.
  int result = swr_alloc_set_opts2(&context, &to, AV_SAMPLE_FMT_S16, kSoundRate, &from,
                                   static_cast<AVSampleFormat>(format.sample_format), format.rate, 0, nullptr);
  context_.reset(context);
  // Unnamed channels may be microphones, so the one that the default layout takes for bass effects counts too.
  if (result >= 0) result = av_opt_set_double(context, "lfe_mix_level", format.speakers == 0 ? 1 : 0, 0);
  if (result >= 0) result = swr_init(context);
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, fmt::format("mix its {} channels", format.channels)));
  format_ = format;
  start_ = start;
  taken_ = given_ = 0;
  return absl::OkStatus();
}

// With no planes, it gives what was kept back.
void SoundResampler::Pull(const uint8_t** planes, int count, std::vector<SoundRun>& runs) {
  SoundRun run = {start_ + given_, std::min(format_.channels, 2)};
  const int room = std::max(0, swr_get_out_samples(context_.get(), count));
  run.samples.resize(static_cast<size_t>(room) * run.channels);
  auto* bytes = reinterpret_cast<uint8_t*>(run.samples.data());
  const int made = room > 0 ? swr_convert(context_.get(), &bytes, room, planes, count) : 0;
  if (made <= 0) return;
  run.samples.resize(static_cast<size_t>(made) * run.channels);
  given_ += made;
  runs.push_back(std::move(run));
}

}  // namespace fovea
