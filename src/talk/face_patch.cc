#include "src/talk/face_patch.h"

#include <algorithm>
#include <cmath>

namespace fovea::talk {
namespace {

template <int Rows>
PatchTop<Rows> SampleTop(const Cutout& cutout, const cv::Matx33f& placement) {
  PatchTop<Rows> cells;
  cutout.Sample(placement, kPatchColumns, {cells.data(), Rows * size_t{kPatchColumns}});
  return Smoothed(cells, std::array{1 / 6.F, 4 / 6.F, 1 / 6.F});
}

}  // namespace

cv::Matx33f PlacePatch(const Face& face) {
  constexpr float kCellsAcrossFace = 44;
  const float cell = std::sqrt(std::max(face.box.area(), 1.F)) / kCellsAcrossFace;
  const cv::Point2f to_mouth = face.mouth - (face.left_eye + face.right_eye) / 2;
  const auto length = static_cast<float>(cv::norm(to_mouth));
  const cv::Point2f down = length > 0 ? to_mouth * (cell / length) : cv::Point2f(0, cell), across(down.y, -down.x);
  const cv::Point2f corner = face.mouth - kMouthColumn * across - kMouthRow * down;
  return {across.x, down.x, corner.x, across.y, down.y, corner.y, 0, 0, 1};
}

Patch SamplePatch(const Cutout& cutout, const cv::Matx33f& placement) {
  return SampleTop<kPatchRows>(cutout, placement);
}

// Gauss-Newton steps on an affine warp and an offset in brightness.
cv::Matx33f AlignHead(const Patch& patch, const Cutout& earlier, cv::Matx33f placement) {
  constexpr int kLeft = 6, kTop = 6, kColumns = 28, kRows = 19, kSteps = 3;
  constexpr float kMiddleRow = 15, kLever = 10;  // Cells. Stretches are in cells at that distance from the middle.
  constexpr float kSettled = 0.15F;              // Cells.
  using Part = Eigen::Array<float, kRows, kColumns, Eigen::RowMajor>;
  const auto part = [](const auto& cells) -> Part { return cells.template block<kRows, kColumns>(kTop, kLeft); };
  static const Part x =
      Eigen::Array<float, 1, kColumns>::LinSpaced(kLeft - kMouthColumn, kLeft + kColumns - 1 - kMouthColumn)
          .replicate<kRows, 1>() /
      kLever;
  static const Part y = Eigen::Array<float, kRows, 1>::LinSpaced(kTop - kMiddleRow, kTop + kRows - 1 - kMiddleRow)
                            .replicate<1, kColumns>() /
                        kLever;
  const Part across = part(SlopeAcross(patch)), down = part(SlopeDown(patch));
  const std::array<Part, 7> jacobian = {across, down, across * x, across * y, down * x, down * y, Part::Ones()};
  cv::Matx<float, 7, 7> normal;
  for (int i = 0; i < 7; ++i) {
    for (int j = 0; j <= i; ++j) normal(i, j) = normal(j, i) = (jacobian[i] * jacobian[j]).sum();
  }
  const float texture = normal(0, 0) + normal(1, 1) + 100;
  for (int i = 0; i < 6; ++i) normal(i, i) += texture * (i < 2 ? 0.002F : 0.03F);  // Damping.

  for (int step = 0; step < kSteps; ++step) {
    const Part error = part(patch) - part(SampleTop<kTop + kRows + 1>(earlier, placement));
    cv::Vec<float, 7> gradient;
    for (int i = 0; i < 7; ++i) gradient[i] = (jacobian[i] * error).sum();
    const cv::Vec<float, 7> change = normal.solve(gradient, cv::DECOMP_CHOLESKY);
    const cv::Matx22f stretch = cv::Matx22f(&change[2]) * (1 / kLever);
    const cv::Vec2f shift = cv::Vec2f(change[0], change[1]) - stretch * cv::Vec2f(kMouthColumn, kMiddleRow);
    placement = placement * cv::Matx33f(1 + stretch(0, 0), stretch(0, 1), shift[0],  //
                                        stretch(1, 0), 1 + stretch(1, 1), shift[1], 0, 0, 1);
    if (cv::norm(cv::Vec6f(change.val)) < kSettled) break;
  }
  return placement;
}

}  // namespace fovea::talk
