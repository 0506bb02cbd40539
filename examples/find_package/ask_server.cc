// Asks a server where people look in each frame: ask-server HOST:PORT VIDEO
#include <fovea/client/client.h>
#include <fovea/media/reader.h>

namespace {

absl::Status PrintGaze(const std::string& server, const std::string& video) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, fovea::MediaReader::Open(video, {}));
  FOVEA_ASSIGN_OR_RETURN(const auto stream, fovea::PredictStream::Open(fovea::Connection::To(server), {}));
  for (uint32_t index = 0;; ++index) {
    FOVEA_ASSIGN_OR_RETURN(const auto frame, reader->Next());
    if (!frame) return absl::OkStatus();
    stream->Send(*frame, index);
    FOVEA_ASSIGN_OR_RETURN(const auto answer, stream->Receive());
    if (answer) fmt::print("{:.1f},{:.1f}\n", answer->gaze().x(), answer->gaze().y());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 3 ? PrintGaze(argv[1], argv[2]) : fovea::InvalidArgument("name a server and a video");
  if (!status.ok()) fmt::print(stderr, "{}\n", fovea::Message(status));
  return status.ok() ? 0 : 1;
}
