#include <cmath>

#include "client/cli/command.h"
#include "client/cli/input/open_input.h"
#include "client/cli/points/memorize.h"
#include "fovea/frame/gaze_point.h"
#include "fovea/media/reader.h"
#include "src/payload/model.h"
#include "src/payload/points.h"

namespace fovea {
namespace {

absl::StatusOr<Picture> FirstPicture(const std::string& input, const CommandContext& context) {
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader, MediaReader::Open(input, ReadingOf(context)));
  FOVEA_ASSIGN_OR_RETURN(std::optional<TimedPicture> first, reader->Next());
  if (!first) return InvalidArgument("{}: it has no frames", DisplayName(input));
  return std::move(first->picture);
}

absl::Status CheckOnPicture(const PointRow& row, cv::Size size) {
  if (std::isnan(row.x) || std::isnan(row.y)) return InvalidArgument("x or y is missing");
  if (IsOnPicture(cv::Point2d(row.x, row.y), size)) return absl::OkStatus();
  return InvalidArgument("({}, {}) lies outside the {}x{} picture; give pixels from its top left corner", row.x, row.y,
                         size.width, size.height);
}

}  // namespace

absl::StatusOr<MemorizedRows> MemorizeTable(const MemorizeTask& task, const CommandContext& context) {
  MemorizedRows result;
  FOVEA_ASSIGN_OR_RETURN(result.rows, ReadPointTable(task.points, task.table));
  FOVEA_ASSIGN_OR_RETURN(const Picture picture, FirstPicture(task.picture, context));
  const auto place = [&](const PointRow& row) { return fmt::format("{}, line {}", task.points.string(), row.line); };

  v1::MemorizeRequest request;
  request.set_name(task.name);
  if (task.log_polar) request.mutable_sensor();
  for (const PointRow& row : result.rows) {
    const absl::Status usable = WithContext(CheckOnPicture(row, picture.geometry.DisplaySize()), place(row));
    result.indices.push_back(usable.ok() ? std::optional(request.points_size()) : std::nullopt);
    if (!usable.ok()) {
      if (!task.name.empty()) return usable;
      context.console.Say(Message(usable));
      continue;
    }
    v1::MemorizeRequest::Point& point = *request.add_points();
    point.set_x(static_cast<float>(row.x));
    point.set_y(static_cast<float>(row.y));
    if (task.name.empty()) continue;  // Only stored points show their labels.
    FOVEA_RETURN_IF_ERROR(WithContext(CheckPointLabel(row.label), place(row)));
    point.set_label(row.label);
  }
  if (request.points().empty()) return InvalidArgument("{}: no point lies on the picture", task.points.string());

  const int count = request.points_size();
  FOVEA_ASSIGN_OR_RETURN(result.response, Memorize(context.connection, picture, std::move(request)));
  if (result.response.qualities_size() != count) return absl::InternalError("the server did not memorise each point");
  for (size_t i = 0; i < result.rows.size(); ++i) {
    const PointRow& row = result.rows[i];
    if (!result.indices[i] || !result.response.qualities(*result.indices[i]).blank()) continue;
    context.console.Say(fmt::format(
        "{}: ({}, {}) is on a blank area or a bare edge and may not be found; a corner or a spot does better",
        place(row), row.x, row.y));
  }
  return result;
}

Command AddMemorizeCommand(CLI::App& parent) {
  const auto task = std::make_shared<MemorizeTask>();
  CLI::App* app = AddCommand(parent, "memorize", "Store points of a picture, to find them again later",
                             "# Store the points of photo.jpg that points.csv lists\n"
                             "fovea memorize photo.jpg --points points.csv --name marks\n"
                             "# Find them in a video\n"
                             "fovea locate marks clip.mp4");
  app->add_option("PICTURE", task->picture, "A photo, or a video whose first frame is used")->required();
  app->add_option("--points", task->points, kPointTableHelp)->required()->type_name("FILE");
  app->add_option("--name", task->name, "Store the points under this name, as its next version")
      ->required()
      ->type_name("NAME");
  AddChoiceFlag<bool>(*app, "--sensor", &task->log_polar, {{"uniform", false}, {"log-polar", true}},
                      "log-polar sees PICTURE like a retina, sharp only near the centre");
  AddTableFlags(*app, task->table);
  app->callback([task] {
    if (task->name.empty()) throw CLI::ValidationError("--name", "it is empty");
  });
  return {app, [task](const CommandContext& context) -> absl::StatusOr<bool> {
            FOVEA_ASSIGN_OR_RETURN(const MemorizedRows stored, MemorizeTable(*task, context));
            context.console.Result(IdOf(stored.response.version()).ToString());
            return true;
          }};
}

}  // namespace fovea
