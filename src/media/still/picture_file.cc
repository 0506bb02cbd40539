#include "src/media/still/picture_file.h"

#include "fovea/frame/render.h"
#include "src/media/still/bytes.h"

namespace fovea {
namespace {

constexpr int kAnimationTicksPerSecond = 90'000;

int64_t TicksOfFrame(Timestamp duration) {
  using std::chrono::milliseconds;
  const Timestamp shown = duration <= milliseconds(10) ? milliseconds(100) : duration;  // As in browsers.
  return av_rescale(shown.count(), kAnimationTicksPerSecond, kMicroseconds.den);
}

}  // namespace

bool PictureFile::IsFor(std::string_view head) {
  const StillFormat* format = FindStillFormat(head);
  return format != nullptr && format->may_be_video == nullptr;
}

int PictureFile::Load(AVIOContext& source) {
  std::vector<uint8_t> buffer(1 << 16);
  while (std::ssize(file_) <= kMaxStillFileBytes) {
    const int count = HangUpAsEnd(avio_read(&source, buffer.data(), static_cast<int>(buffer.size())), source);
    if (count <= 0) return count == AVERROR_EOF ? 0 : count;
    file_ += AsBytes(buffer.data(), count);
  }
  return AVERROR(EFBIG);
}

absl::Status PictureFile::Open(const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(OpenStill still, OpenStill::Of(file_));
  if (still.header().durations.size() < 2) {
    unread_ = file_;
    return still.CheckSize(limits);
  }
  starts_ = {0};
  for (const Timestamp duration : still.header().durations) starts_.push_back(starts_.back() + TicksOfFrame(duration));
  limits_ = limits.ForVideo();
  return animation_.emplace(std::move(still)).CheckSize(limits_);
}

// The demuxer for TIFF looks at nothing, and gives all bytes in one packet.
const AVInputFormat* PictureFile::demuxer() const {
  return av_find_input_format(animation_ ? "rawvideo" : "tiff_pipe");
}

LibavOptions PictureFile::options() const {
  if (!animation_) return {};
  const cv::Size size = animation_->header().geometry().DisplaySize();
  return {{"video_size", fmt::format("{}x{}", size.width, size.height)},
          {"pixel_format", "bgr24"},
          {"framerate", std::to_string(kAnimationTicksPerSecond)}};  // It sets the unit of time.
}

void PictureFile::Describe(AVFormatContext& format) const {
  if (!animation_) return;
  AVStream& video = *format.streams[0];
  video.nb_frames = std::ssize(starts_) - 1;
  video.duration = starts_.back();
  video.avg_frame_rate = video.r_frame_rate = av_d2q(
      static_cast<double>(video.nb_frames * kAnimationTicksPerSecond) / static_cast<double>(video.duration), 100'000);
  video.codecpar->bit_rate = 0;
  format.duration = av_rescale(video.duration, AV_TIME_BASE, kAnimationTicksPerSecond);
}

void PictureFile::Stamp(AVPacket& packet) {
  if (stamped_ + 1 >= starts_.size()) return;
  packet.pts = packet.dts = starts_[stamped_];
  packet.duration = starts_[++stamped_] - packet.pts;
}

int PictureFile::Read(std::span<uint8_t> buffer) {
  if (unread_.empty()) {
    if (decoded_ + 1 >= starts_.size()) return AVERROR_EOF;
    const absl::StatusOr<Picture> picture = animation_->Next(limits_);
    decoded_ = picture.ok() ? decoded_ + 1 : starts_.size();
    if (!picture.ok()) return AVERROR_INVALIDDATA;
    frame_ = Render(*picture, picture->geometry.DisplaySize());
    unread_ = AsBytes(frame_.data, 3 * frame_.total());
  }
  const size_t count = unread_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size());
  unread_.remove_prefix(count);
  return static_cast<int>(count);
}

int64_t PictureFile::Size() { return animation_ ? AVERROR(ESPIPE) : std::ssize(file_); }

}  // namespace fovea
