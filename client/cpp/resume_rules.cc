#include "fovea/client/resume_rules.h"

#include <algorithm>
#include <functional>
#include <span>

#include "fovea/v1/face_service.pb.h"
#include "fovea/v1/gaze_service.pb.h"
#include "fovea/v1/saliency_service.pb.h"

namespace fovea {
namespace {

using google::protobuf::FieldDescriptor;
using AnyMessage = google::protobuf::Message;

constexpr std::array<std::string_view, 5> kModelFields = {
    "fovea.v1.SaliencyModel.name", "fovea.v1.PointSearch.name", "fovea.v1.FaceOptions.model",
    "fovea.v1.ForecastOptions.model", "fovea.v1.DecisionOptions.motor_map"};

// Those that are set, at any depth, in the order of their numbers.
void ForEachModelField(AnyMessage& message, const std::function<void(AnyMessage&, const FieldDescriptor&)>& visit) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (std::ranges::count(kModelFields, field->full_name()) > 0) visit(message, *field);
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) ForEachModelField(*reflection.MutableMessage(&message, field), visit);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      ForEachModelField(*reflection.MutableRepeatedMessage(&message, field, i), visit);
    }
  }
}

std::string_view WithoutVersion(std::string_view reference) { return reference.substr(0, reference.find('@')); }

// An upgraded server may have another default.
void NameDefaults(const v1::StreamInfo& opened, AnyMessage& request) {
  const auto model_at = [&](int place) { return place < opened.models_size() ? opened.models(place) : ""; };
  const auto name = [&](v1::SaliencyModel& model, int place) {
    if (!model.has_fusion()) model.set_name(model_at(place));
  };
  if (auto* predict = dynamic_cast<v1::PredictRequest*>(&request)) {
    v1::PredictOptions& options = *predict->mutable_open()->mutable_options();
    name(*options.mutable_model(), 0);
    if (std::ranges::count(options.analyses(), v1::ANALYSIS_FACES) > 0 || options.has_crop()) {
      options.mutable_faces()->set_model(model_at(options.remembered().has_name() ? 2 : 1));
    }
  } else if (auto* plan = dynamic_cast<v1::PlanCropRequest*>(&request)) {
    name(*plan->mutable_open()->mutable_model(), 0);
    plan->mutable_open()->mutable_faces()->set_model(model_at(1));
  } else if (auto* detect = dynamic_cast<v1::DetectRequest*>(&request)) {
    detect->mutable_open()->mutable_options()->set_model(model_at(0));
  } else if (auto* compute = dynamic_cast<v1::ComputeRequest*>(&request)) {
    auto& models = *compute->mutable_open()->mutable_models();
    if (models.empty()) models.Add();
    for (int i = 0; i < models.size(); ++i) name(models[i], i);
  }
}

}  // namespace

void PinModels(const v1::StreamInfo& opened, AnyMessage& request) {
  NameDefaults(opened, request);
  std::vector<std::string> unclaimed(opened.models().begin(), opened.models().end());
  ForEachModelField(request, [&](AnyMessage& owner, const FieldDescriptor& field) {
    const std::string asked = owner.GetReflection()->GetString(owner, &field);
    const auto pinned = std::ranges::find(unclaimed, WithoutVersion(asked), WithoutVersion);
    if (pinned == unclaimed.end()) return;
    owner.GetReflection()->SetString(&owner, &field, *pinned);
    unclaimed.erase(pinned);
  });
}

void HandOverCrop(const AnyMessage& answer, AnyMessage& request) {
  const auto hand_over = [](const v1::FrameStatus& frame, const v1::CropWindow& window, v1::CropOptions& options) {
    options.mutable_handover()->set_time_seconds(frame.time_seconds());
    *options.mutable_handover()->mutable_window() = window;
  };
  if (const auto* live = dynamic_cast<const v1::Prediction*>(&answer); live != nullptr && live->has_crop()) {
    hand_over(live->frame(), live->crop(),
              *static_cast<v1::PredictRequest&>(request).mutable_open()->mutable_options()->mutable_crop());
  } else if (const auto* planned = dynamic_cast<const v1::FrameCrop*>(&answer);
             planned != nullptr && planned->has_window()) {
    hand_over(planned->frame(), planned->window(),
              *static_cast<v1::PlanCropRequest&>(request).mutable_open()->mutable_crop());
  }
}

void TrackIds::Renumber(v1::GazeDecision& decision) {
  if (decision.has_face()) decision.set_face(static_cast<uint32_t>(offset_ + decision.face()));
  if (decision.has_ball()) decision.set_ball(offset_ + decision.ball());
  const uint32_t move = decision.saccade().move().number();
  if (move > 0 && move <= last_move_) decision.mutable_saccade()->set_hold(v1::SaccadeDecision::HOLD_UNSETTLED);
  last_move_ = std::max(last_move_, move);
}

// Every answer lists its faces and balls at its top level.
void TrackIds::Renumber(AnyMessage& answer) {
  if (auto* prediction = dynamic_cast<v1::Prediction*>(&answer); prediction != nullptr && prediction->has_decision()) {
    Renumber(*prediction->mutable_decision());
  }
  const google::protobuf::Descriptor& type = *answer.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* const list = type.field(i);
    if (!list->is_repeated() || list->message_type() == nullptr) continue;
    const bool faces = list->message_type()->name() == "Face";
    if (!faces && list->message_type()->name() != "Ball") continue;
    const FieldDescriptor* const field = list->message_type()->FindFieldByName(faces ? "id" : "track");
    for (int j = 0; j < answer.GetReflection()->FieldSize(answer, list); ++j) {
      AnyMessage* const track = answer.GetReflection()->MutableRepeatedMessage(&answer, list, j);
      const google::protobuf::Reflection& reflection = *track->GetReflection();
      const int64_t id = offset_ + (faces ? reflection.GetUInt32(*track, field) : reflection.GetInt64(*track, field));
      faces ? reflection.SetUInt32(track, field, static_cast<uint32_t>(id)) : reflection.SetInt64(track, field, id);
      next_free_ = std::max(next_free_, id + 1);
    }
  }
}

}  // namespace fovea
