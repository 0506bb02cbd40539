#include "client/cli/flags/model_flag.h"

#include <CLI/Error.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace fovea {

v1::SaliencyModel ParseModelFlag(const std::string& text) {
  v1::SaliencyModel model;
  if (text.find_first_of("=+") == std::string::npos) {
    model.set_name(text);
    return model;
  }
  for (const absl::string_view term : absl::StrSplit(text, '+')) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(term, absl::MaxSplits('=', 1));
    double weight = 0;
    if (!absl::SimpleAtod(parts.second, &weight)) {
      throw CLI::ValidationError("--model",
                                 "'" + std::string(term) + "' is not NAME=WEIGHT; write a fusion as gbvs=0.8+pqft=0.2");
    }
    v1::Fusion::Member& member = *model.mutable_fusion()->add_members();
    member.set_model(parts.first);
    member.set_weight(weight);
  }
  return model;
}

void AddModelFlag(CLI::App& app, v1::SaliencyModel& model) {
  app.add_option_function<std::string>(
      "--model", [&model](const std::string& text) { model = ParseModelFlag(text); },
      "The saliency model: a name, or weights such as gbvs=0.8+pqft=0.2");
}

}  // namespace fovea
