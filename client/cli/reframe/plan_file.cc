#include "client/cli/reframe/plan_file.h"

#include <algorithm>
#include <fstream>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr double kLevelsAStep = 4;

struct PlanHeader {
  Timestamp time;
  cv::Rect window;
  cv::Size grid;
};

}  // namespace

absl::StatusOr<PlanFile> PlanFile::Create(const std::filesystem::path& output) {
  FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(output.string() + ".plan"));
  return PlanFile(std::move(file));
}

absl::Status PlanFile::Add(const FrameRoi& plan) {
  const PlanHeader header = {plan.time, plan.window, plan.qp_offsets.size()};
  cv::Mat levels;
  plan.qp_offsets.convertTo(levels, CV_8S, kLevelsAStep);
  std::string record(reinterpret_cast<const char*>(&header), sizeof(header));
  FOVEA_RETURN_IF_ERROR(file_.Append(record.append(levels.ptr<char>(), levels.total())));
  ++frames_;
  last_time_ = plan.time;
  ++frames_by_size_[{plan.window.width, plan.window.height}];
  return absl::OkStatus();
}

absl::Status PlanFile::ForEach(const std::function<absl::Status(const FrameRoi&)>& use) const {
  std::ifstream in(file_.working_path(), std::ios::binary);
  for (int64_t frame = 0; frame < frames_; ++frame) {
    PlanHeader header{};
    in.read(reinterpret_cast<char*>(&header), sizeof(header));
    cv::Mat levels(header.grid, CV_8S);
    in.read(reinterpret_cast<char*>(levels.data), header.grid.area());
    if (!in) return absl::DataLossError("cannot read the frames' plans back from the disk");
    FrameRoi plan = {.time = header.time, .window = header.window};
    levels.convertTo(plan.qp_offsets, CV_32F, 1 / kLevelsAStep);
    FOVEA_RETURN_IF_ERROR(use(plan));
  }
  return absl::OkStatus();
}

std::optional<double> PlanFile::FrameRate() const {
  if (frames_ < 2) return std::nullopt;
  return static_cast<double>(frames_ - 1) / Seconds(last_time_);
}

cv::Size PlanFile::UsualSize() const {
  const auto [width, height] =
      std::ranges::max_element(frames_by_size_, {}, [](const auto& entry) { return entry.second; })->first;
  return {std::max(2, width - width % 2), std::max(2, height - height % 2)};
}

}  // namespace fovea
