#include "server/sessions/open_balls.h"

#include "fovea/base/status.h"
#include "fovea/payload/ball.h"
#include "server/models/trajectory_models.h"
#include "server/sessions/reserve.h"

namespace fovea {

absl::StatusOr<OpenBalls> OpenBalls::Create(const v1::BallOptions& options, const SessionContext& context) {
  BallFinderOptions finding;
  if (options.has_smallest_ball()) finding.smallest = options.smallest_ball();
  FOVEA_RETURN_IF_ERROR(finding.Validate());
  FOVEA_ASSIGN_OR_RETURN(const LoadedTrajectoryModel loaded,
                         LoadTrajectoryModel(context.catalogue, options.forecast().model()));
  FOVEA_ASSIGN_OR_RETURN(Anticipator anticipator, Anticipator::Create(loaded.model, FromProto(options.forecast())));
  FOVEA_ASSIGN_OR_RETURN(ByteBudget::Lease lease, Reserve(context.budget, finding.StateBytes(),
                                                          "finding balls this small", "ask for larger balls"));
  return OpenBalls{loaded.id.ToString(), BallFinder(finding), BallForecaster(std::move(anticipator), options.trails()),
                   std::move(lease)};
}

}  // namespace fovea
