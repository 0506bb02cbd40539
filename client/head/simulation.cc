#include "client/head/simulation.h"

#include "fovea/frame/render.h"
#include "fovea/media/reader.h"
#include "src/saccade/random.h"

namespace fovea {

absl::StatusOr<Simulation> Simulation::Start(const Connection& connection, const cv::Mat3b& scene,
                                             const SimulationOptions& options) {
  FOVEA_RETURN_IF_ERROR(options.head.Validate());
  v1::CalibrateRequest::Open open;
  *open.mutable_device() = ToProto(options.head.Describe());
  open.set_method(options.method);
  open.set_max_corrective(options.max_corrective);
  open.set_seed(options.seed);
  if (options.head.log_polar) open.mutable_sensor();
  open.set_name(options.name);
  FOVEA_ASSIGN_OR_RETURN(CalibrateStream stream, CalibrateStream::Open(connection, open));
  return Simulation(options, scene, std::move(stream));
}

absl::Status Simulation::RunUntil(uint32_t runs) {
  FOVEA_ASSIGN_OR_RETURN(progress_, stream_.RunUntil(runs, head_));
  return absl::OkStatus();
}

absl::StatusOr<Accuracy> Simulation::EvaluateWith(const MapQueryFunction& query_map, uint32_t round) {
  constexpr uint64_t kFirstEvaluationPurpose = 100;
  cv::RNG random = SeededRandom(options_.seed, kFirstEvaluationPurpose + round);
  const Evaluator evaluator(options_.head, head_.motors(), options_.evaluation_targets, random);
  v1::MapQuery query;
  for (const auto& [target, position] : evaluator.trials()) *query.add_cases() = CaseToProto(target, position);
  FOVEA_ASSIGN_OR_RETURN(const v1::MapAnswers answers, query_map(std::move(query)));
  if (answers.moves_size() != options_.evaluation_targets)
    return absl::InternalError("the server left targets unanswered");
  std::vector<Motion> commands;
  for (const v1::Motion& move : answers.moves()) commands.push_back(FromProto(move));
  return evaluator.Score(commands, random);
}

absl::StatusOr<cv::Mat3b> ReadScene(const std::string& input, const HeadOptions& head, const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader, MediaReader::Open(input, {.limits = limits}));
  FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> first, reader->Next());
  if (!first) return InvalidArgument("{}: it has no picture", DisplayName(input));
  const cv::Size size = first->picture.geometry.DisplaySize();
  const cv::Size wall = Camera::WallSize(head);
  const double scale = std::min(1.0, std::max(1.0 * wall.width / size.width, 1.0 * wall.height / size.height));
  return Render(first->picture, {cvCeil(size.width * scale), cvCeil(size.height * scale)});
}

}  // namespace fovea
