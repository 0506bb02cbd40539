#include "client/tools/feeding/rehearsal.h"

#include <atomic>

#include <opencv2/core.hpp>

#include "fovea/base/spare_threads.h"
#include "fovea/media/photo_size.h"

namespace fovea {
namespace {

void Rehearse(const Source& source, const StillCall& call, const FrameLimits& limits) {
  constexpr int64_t kLeastPixels = 4'000'000;
  constexpr int kShrinking = 16;  // Faces are searched for at every fourth of the size, so the coarse levels match.
  const cv::Size size = PeekAtPhotoSize(source.location).value_or(cv::Size());
  if (int64_t{size.width} * size.height < kLeastPixels || !limits.Check(size.width, size.height).ok()) return;
  cv::Mat1b noise(size / kShrinking);  // A blank picture would not be looked at.
  cv::RNG().fill(noise, cv::RNG::UNIFORM, 64, 192);
  Picture stand_in = Picture::FromMat(noise);
  stand_in.geometry.source_size = size;
  PredictImage(call.connection, ShrunkToProto({stand_in}, call.long_side), call.options).IgnoreError();
}

}  // namespace

void RehearseWhile(const Source& source, const StillCall& call, const Workspace& workspace,
                   const std::function<void()>& open) {
  if (workspace.remote || !source.LooksLikeStill()) return open();
  std::atomic<bool> opened = false;
  ShareWork(2, [&](int part) {
    if (part == 0) {
      open();
      opened = true;
    } else if (!opened) {  // Else no thread was spare.
      Rehearse(source, call, workspace.limits);
    }
  });
}

}  // namespace fovea
