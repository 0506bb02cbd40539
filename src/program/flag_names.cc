#include "src/program/flag_names.h"

#include <absl/strings/str_replace.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// What the library says, and what the programs say in its place. tests/python/test_flag_names.py checks both
// sides. No replacement may contain an entry, since a server's message is translated again by the command line.
constexpr std::initializer_list<std::pair<absl::string_view, absl::string_view>> kFlagNames = {
    {"FrameLimits::max_side", "--max-frame-side"},
    {"FrameLimits::max_pixels", "--max-frame-pixels"},
    {"ReaderOptions::check_certificates off", "--insecure-input"},
    {"UrlKind::kFile", "--url-is file"},
    {"UrlKind::kLive", "--url-is live"},
    {"CameraMode::format", "--camera-format"},
    {"CameraMode::size", "--camera-size"},
    {"CameraMode::rate", "--camera-rate"},
    {"OutputCodec::kH264", "--codec h264"},
    {"TranscodeOptions::bitrate", "--bitrate"},
    {"TranscodeOptions::preset", "--preset"},
    {"EncodeOptions::aspect", "--aspect"},
    {"ReframeTarget::aspect", "--aspect"},
    {"ReframeTarget::size", "--size"},
    {"ReframeOptions::plan", "--plan"},
    {"ReframeOptions::write", "--write"},
    {"SceneOptions::follow", "--follow"},
    {"the analysis of faces lists the ids", "`fovea faces` lists the ids"},
    {"TranscodeOptions::size", "--size"},
    {"TranscodeOptions::drop_unfit_tracks", "--drop-unfit-tracks"},
    {"TranscodeOptions::keep_private_tags", "--keep-private-tags"},
    {"ClientAccess::ca_file", "--tls-ca"},
    {"ClientAccess::server_name", "--tls-name"},
    {"ClientAccess::certificate_file", "--client-cert"},
    {"ClientAccess::key_file", "--client-key"},
    {"ClientAccess::token_file", "--token-file"},
    {"ClientAccess::token", "FOVEA_TOKEN"},
    {"ClientAccess::insecure", "--insecure"},
    {"ClientAccess::tls", "--tls"},
    {"PostgresOptions::password_file", "--database-password-file"},
    {"PostgresOptions::url", "--database"},
    {"StoreOptions::max_payload_bytes", "--max-model-bytes"},
    {"TableOptions::max_bytes", "--max-table-bytes"},
    {"TableOptions::decimal_mark", "--decimal-mark"},
    {"TrackTableOptions::frames_per_second", "--fps"},
    {"TrackTableOptions::trust_units", "--trust-units"},
    {"GazePreset::kPlain", "--gaze-preset plain"},
    {"OnsetRule::kFirstRow", "--onset first-row"},
    {"GazeFormat::eye", "--eye"},
    {"GazeFormat::first_frame", "--first-frame"},
    {"GazeFormat::min_confidence", "--min-confidence"},
    {"GazeFormat::onset_message", "--onset-message"},
    {"GazeFormat::time_unit", "--time-unit"},
    {"GazeColumnNames::x", "--x-column"},
    {"GazeColumnNames::y", "--y-column"},
    {"GazeColumnNames::frame", "--frame-column"},
    {"GazeColumnNames::time", "--time-column"},
    {"GazeColumnNames::stimulus", "--stimulus-column"},
    {"GazeColumnNames::onset", "--onset-column"},
    {"GazeColumnNames::message", "--message-column"},
    {"GazeColumnNames::duration", "--duration-column"},
    {"GazeColumnNames::end", "--end-column"},
    {"GazeColumnNames::observer", "--observer-column"},
    {"GazeColumnNames::trial", "--trial-column"},
    {"GazeColumnNames::valid", "--valid-column"},
    {"another state folder", "another folder with --state"},
    {"name a state folder", "give --state"},
    {"raise the memory budget", "raise --max-total-bytes"},
    {"raise the limit on points", "raise --max-points"},
    {"remove or move the alias", "remove the alias (`fovea models alias NAME ALIAS --remove`) or move it"},
};

}  // namespace

std::string WithFlagNames(std::string_view message) {
  return absl::StrReplaceAll({message.data(), message.size()}, kFlagNames);
}

absl::Status WithFlagNames(const absl::Status& status) { return {status.code(), WithFlagNames(Message(status))}; }

}  // namespace fovea
