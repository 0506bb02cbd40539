#pragma once

#include "fovea/client/client.h"
#include "fovea/media/reader.h"

namespace fovea {

// How each of a command's stills is analysed: in one call, since a stream and a thread would cost more than a small
// picture does.
struct StillCall {
  struct Answer {
    TimedPicture still;
    v1::Prediction prediction;
  };

  Connection connection;
  v1::PredictOptions options;
  uint32_t long_side;  // As a stream of stills with these options was told.

  absl::StatusOr<Answer> Ask(MediaReader& reader) const {
    FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> still, reader.Next());
    if (!still) return InvalidArgument("it gave no frame");
    v1::Frame frame = ShrunkToProto({still->picture}, long_side);
    FOVEA_ASSIGN_OR_RETURN(v1::Prediction prediction, PredictImage(connection, std::move(frame), options));
    return Answer{*still, std::move(prediction)};
  }
};

}  // namespace fovea
