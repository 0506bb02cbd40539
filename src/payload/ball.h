#pragma once

#include "fovea/v1/ball.pb.h"
#include "src/trajectory/anticipator.h"

namespace fovea {

v1::BallVector ToProto(const Vec3& vector);
inline Vec3 FromProto(const v1::BallVector& vector) { return {vector.x(), vector.y(), vector.z()}; }

v1::BallLook ToProto(const BallLook& look);
absl::StatusOr<BallLook> FromProto(const v1::BallLook& look);

void Fill(const Anticipation& anticipation, v1::Ball& ball);  // In place, so that a batch can lie in an arena.

// All but the model, in pixels. Anticipator::Create() checks them.
AnticipatorOptions FromProto(const v1::ForecastOptions& options);

}  // namespace fovea
