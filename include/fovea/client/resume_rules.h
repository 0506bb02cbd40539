// What resuming must know of the API's messages.
#pragma once

#include "fovea/v1/common.pb.h"
#include "fovea/v1/decision.pb.h"

namespace fovea {

// Makes a stream's opening request name the very versions that `opened` reported.
void PinModels(const v1::StreamInfo& opened, google::protobuf::Message& request);

// If the answer holds a crop, makes the stream's opening request start from it, so that the window does not jump.
void HandOverCrop(const google::protobuf::Message& answer, google::protobuf::Message& request);

// Keeps the track ids of faces and balls apart across the calls of one stream, each of which counts from the start.
// It also withholds a head's move that a new call asks for again, unaware that it is on its way.
class TrackIds {
 public:
  void Renumber(google::protobuf::Message& answer);
  void StartNewCall() { offset_ = next_free_; }

 private:
  void Renumber(v1::GazeDecision& decision);

  uint32_t last_move_ = 0;
  int64_t offset_ = 0;
  int64_t next_free_ = 0;
};

}  // namespace fovea
