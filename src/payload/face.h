#pragma once

#include "fovea/v1/face.pb.h"
#include "src/face/face_finder.h"

namespace fovea {

using FaceProtos = google::protobuf::RepeatedPtrField<v1::Face>;

// Boxes are cut at the edge of a picture of this size.
FaceProtos ToProto(const std::vector<TrackedFace>& faces, cv::Size display_size);

// With the box rounded, but not cut.
v1::Face ToProto(const Face& face);
Face FromProto(const v1::Face& face);

}  // namespace fovea
