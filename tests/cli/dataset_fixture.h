#pragma once

#include "client/cli/datasets/dataset.h"
#include "src/media/still/png_writer.h"
#include "src/media/write/writer.h"
#include "src/program/flag_names.h"
#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {

// A folder of blank media, 200x100 unless said otherwise, and their tables.
class DatasetTest : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  void AddFile(const std::string& name, std::string_view bytes) {
    create_directories((folder_.path() / name).parent_path());
    WriteFile(folder_ / name, bytes);
  }

  void AddStill(const std::string& name, cv::Size size = {200, 100}) {
    AddFile(name, EncodePng(cv::Mat3b::zeros(size)).value());
  }

  void AddClip(const std::string& name,
               const std::vector<int>& times_ms = {0, 100, 200, 300, 400, 500, 600, 700, 800, 900}) {
    create_directories((folder_.path() / name).parent_path());
    ASSERT_OK_AND_ASSIGN(const auto writer, VideoWriter::Open(folder_ / name, nullptr, {}));
    Picture picture = Picture::FromMat(cv::Mat1b::zeros(100, 200));
    picture.format = PixelFormat::kI420;
    picture.planes[1] = picture.planes[2] = cv::Mat1b(50, 100, 128);
    for (const int time : times_ms) ASSERT_OK(writer->Write({picture, std::chrono::milliseconds(time)}));
    ASSERT_OK(writer->Finish());
  }

  // As if named with --gaze.
  void GiveTable(const std::string& name, std::string_view text) {
    AddFile(name, text);
    options_.gaze_files.emplace_back(folder_ / name);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> Open(const std::string& name = "") {
    return Dataset::Open(folder_ / name, options_, {});
  }

  // "ITEM FRAME OBSERVER X Y" for each point that the readers give, or else the error as a user sees it.
  Lines ReadAllGaze(const std::string& name = "") {
    const auto dataset = Open(name);
    if (!dataset.ok()) return {WithFlagNames(dataset.status()).ToString()};
    Lines lines;
    for (size_t i = 0; i < (*dataset)->items().size(); ++i) {
      const auto reader = (*dataset)->Read(i, {}).value();
      for (int frame = 0;; ++frame) {
        const auto picture = reader->Next();
        if (!picture.ok()) return {picture.status().ToString()};
        if (!*picture) break;
        for (const GazePoint& point : reader->gaze()) {
          lines.push_back(fmt::format("{} {} {} {:g} {:g}", (*dataset)->items()[i].name, frame, point.observer,
                                      point.pixel.x, point.pixel.y));
        }
      }
    }
    return lines;
  }

  static auto Refusal(const std::string& text) {
    return testing::ElementsAre(testing::AllOf(testing::StartsWith("INVALID_ARGUMENT"), testing::HasSubstr(text)));
  }

  ScratchFolder folder_;
  DatasetOptions options_;
};

}  // namespace fovea
