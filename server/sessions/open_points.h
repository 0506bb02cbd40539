#pragma once

#include <memory>

#include "fovea/v1/points.pb.h"
#include "server/models/model_pins.h"
#include "server/sessions/session.h"
#include "src/localize/point_tracker.h"

namespace fovea {

// The points that one stream looks for. Their memory counts towards the server's budget for as long as this lives.
class OpenPoints {
 public:
  using Answers = google::protobuf::RepeatedPtrField<v1::LocatedPoint>;

  // Pins the version of stored points.
  static absl::StatusOr<std::unique_ptr<OpenPoints>> Create(const v1::PointSearch& search,
                                                            const SessionContext& context, ModelPins& pins);

  size_t size() const { return points_.size(); }

  PointTracker MakeFollower() const { return {points_, options_}; }
  Answers ToProto(const std::vector<Match>& matches) const;

 private:
  std::vector<RememberedPoint> points_;
  PointTracker::Options options_;
  Answers blank_answers_;
  ByteBudget::Lease lease_;
};

}  // namespace fovea
