#include "client/cli/score/outside_maps.h"

#include <algorithm>
#include <cstring>

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>
#include <opencv2/core.hpp>

#include "client/cli/datasets/npy.h"
#include "fovea/base/status.h"
#include "fovea/frame/render.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// In order of preference: lossless formats first.
constexpr std::array kEndings = {".npy", ".maps.npy", ".png",  ".tif", ".tiff", ".pgm",
                                 ".bmp", ".jpg",      ".jpeg", ".mkv", ".mp4",  ".avi"};

absl::StatusOr<Map> GrayLevels(const Picture& picture, const fs::path& file) {
  if (!picture.deep_gray.empty()) return Map(picture.deep_gray);
  constexpr int kCompressionNoise = 12;
  std::array<cv::Mat, 3> bgr;
  cv::split(Render(picture, picture.geometry.DisplaySize()), bgr.data());
  if (std::max(cv::norm(bgr[0], bgr[1], cv::NORM_INF), cv::norm(bgr[2], bgr[1], cv::NORM_INF)) > kCompressionNoise) {
    return InvalidArgument("{}: it is in colour, like a drawn heat map; save the map itself, in gray or as .npy",
                           file.string());
  }
  return Map(bgr[1]);
}

bool LooksTransposed(cv::Size map, cv::Size picture) {
  constexpr double kTolerance = 0.08;  // Of an aspect's logarithm.
  const double aspect = std::log(picture.aspectRatio());
  return std::abs(aspect) > kTolerance && std::abs(std::log(map.aspectRatio()) + aspect) < kTolerance;
}

// One array, picture or video.
class MapFile {
 public:
  absl::Status Open(const fs::path& file, const FrameLimits& limits) {
    file_ = file;
    if (absl::AsciiStrToLower(file.extension().string()) != ".npy") {
      FOVEA_ASSIGN_OR_RETURN(pictures_, MediaReader::Open(file, {.limits = limits}));
      return absl::OkStatus();
    }
    absl::StatusOr<NpyReader> array = NpyReader::Open(file, limits);
    FOVEA_RETURN_IF_ERROR(WithContext(array.status(), file.string()));
    array_ = *std::move(array);
    return absl::OkStatus();
  }

  // Empty past the end.
  absl::StatusOr<Map> Read(int64_t frame) {
    if (array_) return frame < array_->frames() ? array_->Read(frame) : Map();
    std::optional<TimedPicture> timed;
    for (; next_ <= frame; ++next_) {
      FOVEA_ASSIGN_OR_RETURN(timed, pictures_->Next());
      if (!timed) return Map();
    }
    return GrayLevels(timed.value().picture, file_);
  }

  absl::StatusOr<int64_t> Count() {
    if (array_) return array_->frames();
    FOVEA_RETURN_IF_ERROR(Read(std::numeric_limits<int64_t>::max() - 1).status());
    return next_;
  }

 private:
  fs::path file_;
  std::optional<NpyReader> array_;
  std::unique_ptr<MediaReader> pictures_;
  int64_t next_ = 0;
};

// One file with all maps, or a folder with a file for each.
class MapsAt final : public OutsideMaps {
 public:
  MapsAt(fs::path path, cv::Size display_size, const FrameLimits& limits)
      : path_(std::move(path)), display_size_(display_size), limits_(limits) {}

  absl::Status Open() {
    std::error_code error;
    if (!fs::is_directory(path_, error)) return whole_.emplace().Open(path_, limits_);
    for (const fs::directory_entry& entry : fs::directory_iterator(path_, error)) {
      if (MayHoldMaps(entry.path()) && !entry.path().filename().string().starts_with('.'))
        files_.push_back(entry.path().filename());
    }
    std::ranges::sort(files_,
                      [](const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return absl::OkStatus();
  }

  absl::StatusOr<Map> Read(int64_t frame) override {
    Map map;
    if (whole_) {
      FOVEA_ASSIGN_OR_RETURN(map, whole_->Read(frame));
    } else if (frame < std::ssize(files_)) {
      MapFile file;
      FOVEA_RETURN_IF_ERROR(file.Open(path_ / files_[frame], limits_));
      FOVEA_ASSIGN_OR_RETURN(map, file.Read(0));
    }
    if (map.empty())
      return InvalidArgument("{}: there is no map for frame {}; give one for every frame", path_.string(), frame);
    if (LooksTransposed(map.size(), display_size_)) {
      return InvalidArgument(
          "{}: the map is {}x{}, but the picture {}x{}; it seems transposed. If it is only stretched, give it the "
          "picture's shape",
          path_.string(), map.cols, map.rows, display_size_.width, display_size_.height);
    }
    return map;
  }

  absl::Status ExpectCount(int64_t frames) override {
    FOVEA_ASSIGN_OR_RETURN(const int64_t maps, whole_ ? whole_->Count() : std::ssize(files_));
    if (maps == frames) return absl::OkStatus();
    return InvalidArgument("{}: there are {} maps for {} frames; give one for every frame", path_.string(), maps,
                           frames);
  }

 private:
  const fs::path path_;
  const cv::Size display_size_;
  const FrameLimits limits_;
  std::optional<MapFile> whole_;
  std::vector<std::string> files_;
};

std::optional<fs::path> FindIn(const fs::path& folder, const DatasetItem& item) {
  const std::string stem = item.media.stem();
  std::vector<fs::path> bases = {folder / item.set / stem};
  if (item.name == stem) bases.push_back(folder / stem);  // Else another set has an item of that name.
  std::error_code error;
  for (const fs::path& base : bases) {
    for (const char* ending : kEndings) {
      for (const fs::path file : {base.string() + ending, base.string() + absl::AsciiStrToUpper(ending)}) {
        if (fs::exists(file, error) && !fs::equivalent(file, item.media, error)) return file;
      }
    }
    if (fs::is_directory(base, error)) return base;
  }
  return std::nullopt;
}

}  // namespace

bool OutsideMaps::MayHoldMaps(const fs::path& file) {
  return std::ranges::count(kEndings, absl::AsciiStrToLower(file.extension().string())) > 0;
}

absl::StatusOr<std::unique_ptr<OutsideMaps>> OutsideMaps::Open(const fs::path& path, const DatasetItem& item,
                                                               bool only_item, const FrameLimits& limits) {
  const std::optional<fs::path> found = FindIn(path, item);
  if (!found && !only_item) {
    return NotFound("{} has no maps for '{}'; it needs {} with one of the extensions {}, or a folder of that name",
                    path.string(), item.name, item.media.stem().string(), fmt::join(kEndings, " "));
  }
  auto maps = std::make_unique<MapsAt>(found.value_or(path), item.display_size, limits);
  FOVEA_RETURN_IF_ERROR(maps->Open());
  return maps;
}

}  // namespace fovea
