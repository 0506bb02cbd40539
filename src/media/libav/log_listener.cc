#include "src/media/libav/log_listener.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <mutex>
#include <string_view>
#include <utility>

#include "src/media/libav/libav.h"

namespace fovea {
namespace {

thread_local LogFindings* listening = nullptr;

// The codec of fovea's that a message comes from, if any. `source` starts with a pointer to its class, which says where
// its parent is.
const AVCodecContext* OwnCodecOf(void* source) {
  while (source != nullptr) {
    const AVClass* type = *static_cast<const AVClass**>(source);
    const auto* codec = static_cast<const AVCodecContext*>(source);
    if (type == avcodec_get_class()) return codec->log_level_offset == kOwnLogLevelOffset ? codec : nullptr;
    if (type == nullptr || type->parent_log_context_offset == 0) break;
    source = *reinterpret_cast<void**>(static_cast<char*>(source) + type->parent_log_context_offset);
  }
  return nullptr;
}

struct LogPhrase {
  std::string_view start;
  std::atomic<bool> LogFindings::* finding;  // Null for one that gives a picture's size.
};

// Each is pinned by a test, since another release of FFmpeg may reword it.
constexpr auto kLogPhrases = std::to_array<LogPhrase>({
    {"File ended prematurely", &LogFindings::ended_early},
    {"EOI missing", &LogFindings::ended_early},
    {"concealing %d DC", &LogFindings::concealed},
    {"Peer certificate failed", &LogFindings::untrusted},
    {"The certificate's owner", &LogFindings::untrusted},
    {"Protocol '%s' not on whitelist", &LogFindings::tls_denied},
    {"Failed to open segment", &LogFindings::segment_missing},
    {"Failed to open fragment", &LogFindings::segment_missing},
    {"Unable to open key file", &LogFindings::key_missing},
    {"Stream ends prematurely at %" PRIu64 ", should be %" PRIu64, &LogFindings::body_cut},
    {"Last chunk received", &LogFindings::last_chunk},
    {"Picture size %ux%u", nullptr},
    {"Frame size %dx%d", nullptr},
    {"sof0: picture: %dx%d", nullptr},
});

void OnLog(void* source, int level, const char* format, va_list arguments) {
  LogFindings* findings = listening;
  if (findings == nullptr) {
    const AVCodecContext* codec = OwnCodecOf(source);
    if (codec == nullptr) return av_log_default_callback(source, level, format, arguments);
    findings = static_cast<LogFindings*>(codec->opaque);
  }
  const std::string_view text = format;
  const auto* phrase = std::ranges::find_if(kLogPhrases, [&](const LogPhrase& p) { return text.starts_with(p.start); });
  if (phrase == kLogPhrases.end() || findings == nullptr) return;
  if (phrase->finding == nullptr) {
    findings->claimed_size = ClaimedSize{va_arg(arguments, uint32_t), va_arg(arguments, uint32_t)};
  } else if (phrase->finding == &LogFindings::body_cut) {
    const std::array received_and_stated = {va_arg(arguments, uint64_t), va_arg(arguments, uint64_t)};
    if (received_and_stated[1] != UINT64_MAX) findings->body_cut = true;
  } else if (phrase->finding != &LogFindings::tls_denied || std::string_view(va_arg(arguments, const char*)) == "tls") {
    findings->*phrase->finding = true;
  }
}

}  // namespace

LogListener::LogListener(LogFindings* findings) : outer_(std::exchange(listening, findings ? findings : &unread_)) {
  CaptureLibavLog();
}

LogListener::~LogListener() { listening = outer_; }

void CaptureLibavLog() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, OnLog);
}

}  // namespace fovea
