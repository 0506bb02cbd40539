// Reading a live source through its outages.
#pragma once

#include "fovea/media/reader.h"

namespace fovea {

struct ReconnectOptions {
  double retry_seconds = 60;                        // How long one outage may last. With 0 the first ends the input.
  std::function<void(const std::string&)> on_note;  // Gets a line for the user when one begins and ends. May be empty.
};

using ReaderOpener =
    std::function<absl::StatusOr<std::unique_ptr<MediaReader>>(const std::string& input, const ReaderOptions&)>;

// As `open`, but a live input that stops after its first picture is opened again, unless its sender marked the end.
// One that then sends the same bytes again is a file, and ends before any picture is given twice.
// Times go on rising, by as long as the outage took, and sound and subtitles go on in their first format. When
// `retry_seconds` have passed, the input ends as its last connection did.
absl::StatusOr<std::unique_ptr<MediaReader>> OpenReconnecting(const std::string& input, const ReaderOptions& reading,
                                                              const ReconnectOptions& reconnecting,
                                                              ReaderOpener open = MediaReader::Open);

}  // namespace fovea
