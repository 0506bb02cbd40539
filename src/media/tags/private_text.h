// Recognising text that tells where a recording was made, with which device, or by whom.
#pragma once

#include <string_view>

namespace fovea {

// For a title of a file, a track or a chapter: coordinates, a serial number, an owner, an e-mail address, a URL or a
// home folder.
bool IsPrivateTitle(std::string_view title);

// For a sample of MP4's timed text, in which drones and dash cameras log their way: coordinates, a serial number, or
// bytes that are neither text nor its styles.
bool IsPrivateCue(std::string_view sample);

}  // namespace fovea
