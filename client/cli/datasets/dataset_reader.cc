#include "client/cli/datasets/dataset_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/cli/datasets/dataset_checks.h"
#include "fovea/base/status.h"

namespace fovea {
namespace {

using MaybePicture = std::optional<TimedPicture>;

class GazeAlignedReader : public WatchedReader {
 public:
  GazeAlignedReader(std::unique_ptr<MediaReader> media, DatasetItem item, ItemGaze gaze, bool check_length,
                    std::atomic<int64_t>& past_the_end, std::function<bool()> should_stop)
      : media_(std::move(media)),
        item_(std::move(item)),
        all_(std::move(gaze)),
        check_length_(check_length),
        past_the_end_(past_the_end),
        should_stop_(std::move(should_stop)) {
    if (!item_.still) std::ranges::stable_sort(all_.rows, {}, &GazeRow::start);
  }

  const MediaInfo& info() const override { return media_->info(); }
  std::shared_ptr<AuxTracks> KeepSound() override { return media_->KeepSound(); }
  const std::vector<GazePoint>& gaze() const override { return points_; }

  absl::StatusOr<MaybePicture> Next() override {
    points_.clear();
    FOVEA_ASSIGN_OR_RETURN(MaybePicture picture, ahead_ ? *std::exchange(ahead_, std::nullopt) : media_->Next());
    if (!picture) {
      if (item_.still || (should_stop_ && should_stop_())) return picture;
      FOVEA_RETURN_IF_ERROR(CheckLength());
      past_the_end_ = static_cast<int64_t>(all_.rows.size() - next_row_);
      return picture;
    }
    if (item_.still) {
      showing_ = all_.rows;
    } else if (all_.clock == GazeClock::kFrames) {
      Advance(static_cast<double>(frames_), static_cast<double>(frames_ + 1));
    } else {
      Advance(static_cast<double>(picture->time.count()), static_cast<double>(EndOf(*picture).count()));
    }
    ++frames_;
    Deal(picture->picture.geometry.DisplaySize());
    return picture;
  }

 private:
  // A picture stays until the next one comes, so that one is read ahead.
  Timestamp EndOf(const TimedPicture& picture) {
    ahead_ = media_->Next();
    if (ahead_->ok() && ahead_->value()) {
      end_ = ahead_->value()->time;
    } else {
      end_ = picture.time + (picture.time - last_time_);
      if (ahead_->ok() && item_.duration > picture.time) end_ = *item_.duration;
    }
    last_time_ = picture.time;
    return end_;
  }

  void Advance(double start, double end) {
    for (; next_row_ < all_.rows.size() && all_.rows[next_row_].start < end; ++next_row_) {
      showing_.push_back(all_.rows[next_row_]);
    }
    std::erase_if(showing_, [&](const GazeRow& row) { return row.start < start && row.start + row.length <= start; });
  }

  // A clip that changes its size keeps its place on the screen.
  void Deal(cv::Size size) {
    const auto rescale = [](float value, int from, int to) {
      if (from == to) return value;
      return std::min(static_cast<float>((value + 0.5) * to / from - 0.5), std::nextafter(to - 0.5F, 0.0F));
    };
    for (const GazeRow& row : showing_) {
      points_.push_back({{rescale(row.x, item_.display_size.width, size.width),
                          rescale(row.y, item_.display_size.height, size.height)},
                         row.observer});
    }
  }

  // Times were checked when the dataset was opened, if the container states its duration.
  absl::Status CheckLength() const {
    const bool by_frame = all_.clock == GazeClock::kFrames;
    if (!check_length_ || (!by_frame && item_.duration)) return absl::OkStatus();
    return WithContext(by_frame ? CheckFrames(all_.rows, frames_) : CheckTimes(all_.rows, end_, {}),
                       item_.media.native());
  }

  const std::unique_ptr<MediaReader> media_;
  const DatasetItem item_;
  ItemGaze all_;
  const bool check_length_;
  std::atomic<int64_t>& past_the_end_;
  const std::function<bool()> should_stop_;
  std::optional<absl::StatusOr<MaybePicture>> ahead_;
  size_t next_row_ = 0;
  std::vector<GazeRow> showing_;
  std::vector<GazePoint> points_;
  int64_t frames_ = 0;
  Timestamp last_time_{};
  Timestamp end_{};
};

}  // namespace

absl::StatusOr<std::unique_ptr<WatchedReader>> Watch(const DatasetItem& item, ItemGaze gaze,
                                                     const ReaderOptions& options, bool check_length,
                                                     std::atomic<int64_t>& past_the_end) {
  FOVEA_ASSIGN_OR_RETURN(auto media, MediaReader::Open(item.media, options));
  return std::make_unique<GazeAlignedReader>(std::move(media), item, std::move(gaze), check_length, past_the_end,
                                             options.should_stop);
}

}  // namespace fovea
