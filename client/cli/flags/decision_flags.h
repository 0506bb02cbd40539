#pragma once

#include "client/cli/command.h"
#include "fovea/v1/gaze_service.pb.h"

namespace fovea {

// They leave `options.decision` unset unless one is given.
inline void AddDecisionFlags(CLI::App& app, v1::PredictOptions& options, const std::string& motor_map_help) {
  app.add_option_function<uint32_t>(
         "--target", [&options](uint32_t index) { options.mutable_decision()->set_target(index); },
         "Look only at the remembered point with this number, from 0")
      ->needs("--remembered");
  app.add_option_function<std::string>(
         "--motor-map", [&options](const std::string& name) { options.mutable_decision()->set_motor_map(name); },
         motor_map_help)
      ->type_name("NAME");
}

}  // namespace fovea
