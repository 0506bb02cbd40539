#include "fovea/reframe/plan_file.h"

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "src/payload/edit_plan.h"
#include "src/render/export/message_json.h"
#include "src/table/csv/text_file.h"

namespace fovea {
namespace {

constexpr int64_t kMaxPlanBytes = 64 * kMebibyte;  // Half a million keyframes.

absl::StatusOr<std::string> ReadPlanText(const std::filesystem::path& path) {
  FOVEA_ASSIGN_OR_RETURN(TextFile file, TextFile::Open(path, kMaxPlanBytes));
  for (std::string text;;) {
    FOVEA_ASSIGN_OR_RETURN(const std::string piece, file.Read());
    if (piece.empty()) return text;
    text += piece;
  }
}

absl::StatusOr<EditPlan> ParsePlanFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadPlanText(path);
  // TextFile's own remedies are for tables.
  if (absl::IsResourceExhausted(text.status())) {
    return ResourceExhausted("it is larger than the {} MiB that an edit plan may have; give the .plan.json file",
                             kMaxPlanBytes / kMebibyte);
  }
  if (absl::IsInvalidArgument(text.status())) {
    return InvalidArgument("it is not text; give the .plan.json file, saved as UTF-8");
  }
  FOVEA_RETURN_IF_ERROR(text.status());
  FOVEA_ASSIGN_OR_RETURN(const Json json, ParseJson(*text));
  // First, since a newer plan would be refused for its new fields, and another file for all of its own.
  if (const auto version = json.find("version"); version == json.end() || version->is_number_integer()) {
    FOVEA_RETURN_IF_ERROR(CheckEditPlanVersion(version == json.end() ? 0 : version->get<int64_t>()));
  }
  v1::EditPlan message;
  FOVEA_RETURN_IF_ERROR(MessageFromJson(json, message));
  return FromProto(message);
}

}  // namespace

absl::StatusOr<EditPlan> ReadEditPlan(const std::filesystem::path& path) {
  absl::StatusOr<EditPlan> plan = ParsePlanFile(path);
  FOVEA_RETURN_IF_ERROR(WithContext(plan.status(), path.string()));
  return plan;
}

std::string ToJson(const EditPlan& plan) { return PrintJson(MessageToJson(ToProto(plan))); }

}  // namespace fovea
