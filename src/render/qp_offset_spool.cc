#include "src/render/qp_offset_spool.h"

#include <algorithm>
#include <fstream>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr double kLevelsPerStep = 4;

struct SpoolHeader {
  Timestamp time;
  cv::Size grid;
  size_t panes;
  Backdrop backdrop;
  bool is_plain_cut;
  float backdrop_offset;
};

}  // namespace

absl::StatusOr<QpOffsetSpool> QpOffsetSpool::Create(const std::filesystem::path& output) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(output.string() + ".offsets"));
  return QpOffsetSpool(std::move(file));
}

absl::Status QpOffsetSpool::Add(const FrameRoi& roi) {
  const auto& [panes, backdrop, is_plain_cut] = roi.shown;
  const SpoolHeader header = {roi.time, roi.qp_offsets.size(), panes.size(),
                              backdrop, is_plain_cut,          roi.backdrop_offset};
  cv::Mat levels;
  roi.qp_offsets.convertTo(levels, CV_8S, kLevelsPerStep);
  std::string record(reinterpret_cast<const char*>(&header), sizeof(header));
  record.append(reinterpret_cast<const char*>(panes.data()), panes.size() * sizeof(Pane));
  FOVEA_RETURN_IF_ERROR(file_.Append(record.append(levels.ptr<char>(), levels.total())));
  ++frames_;
  last_time_ = roi.time;
  if (is_plain_cut) ++frames_by_size_[{cvRound(panes[0].source.width), cvRound(panes[0].source.height)}];
  return absl::OkStatus();
}

absl::Status QpOffsetSpool::ForEach(const std::function<absl::Status(const FrameRoi&)>& use) const {
  std::ifstream in(file_.working_path(), std::ios::binary);
  for (int64_t frame = 0; frame < frames_; ++frame) {
    SpoolHeader header{};
    in.read(reinterpret_cast<char*>(&header), sizeof(header));
    std::vector<Pane> panes(header.panes);
    in.read(reinterpret_cast<char*>(panes.data()), static_cast<std::streamsize>(panes.size() * sizeof(Pane)));
    cv::Mat levels(header.grid, CV_8S);
    in.read(reinterpret_cast<char*>(levels.data), header.grid.area());
    if (!in) return absl::DataLossError("cannot read the quantiser offsets back from the disk");
    FrameRoi roi = {.time = header.time,
                    .shown = {std::move(panes), header.backdrop, header.is_plain_cut},
                    .backdrop_offset = header.backdrop_offset};
    levels.convertTo(roi.qp_offsets, CV_32F, 1 / kLevelsPerStep);
    FOVEA_RETURN_IF_ERROR(use(roi));
  }
  return absl::OkStatus();
}

std::optional<double> QpOffsetSpool::FrameRate() const {
  if (frames_ < 2) return std::nullopt;
  return static_cast<double>(frames_ - 1) / Seconds(last_time_);
}

cv::Size QpOffsetSpool::UsualSize() const {
  const auto [width, height] =
      std::ranges::max_element(frames_by_size_, {}, [](const auto& entry) { return entry.second; })->first;
  return {std::max(2, width - width % 2), std::max(2, height - height % 2)};
}

}  // namespace fovea
