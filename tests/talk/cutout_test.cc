#include "src/talk/cutout.h"

#include <gtest/gtest.h>

#include "fovea/frame/render.h"
#include "tests/support/portraits.h"

namespace fovea {
namespace {

TEST(Cutout, ShowsWhatTheDisplayedPictureDoesHoweverItIsStored) {
  const cv::Mat3b stored = Portrait()({0, 0, 160, 130});
  for (int way = 0; way < 8; ++way) {
    Picture picture =
        way < 4 ? Picture::FromMat(stored) : RenderI420(Picture::FromMat(stored), stored.size(), ColorMatrix::kBt601);
    picture.geometry = {.source_size = stored.size() * 2,
                        .pixel_aspect = way % 3 == 0 ? 1.25 : 1,
                        .quarter_turns = way % 4,
                        .mirrored = way % 3 == 1};
    const float cell = way % 2 == 0 ? 2 : 5;
    const cv::Matx33f placement(0.8F * cell, -0.6F * cell, 130, 0.6F * cell, 0.8F * cell, 40, 0, 0, 1);
    cv::Mat1f cells(24, 24);
    const Frame frame(picture, {}, way == 7 ? Detail::kNone : Detail::k704);
    Cutout(frame, Detail::k704, placement, {-1, -1, 26, 26}, nullptr)
        .Sample(placement, cells.cols, {cells[0], cells.total()});

    cv::Mat1b displayed = RenderGray(picture, frame.display_size()), expected;
    cv::GaussianBlur(displayed, displayed, {}, cell / 3);
    cv::warpAffine(displayed, expected, placement.get_minor<2, 3>(0, 0), cells.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    EXPECT_GT(Correlation(cells, expected), 0.98) << way;
  }
}

}  // namespace
}  // namespace fovea
