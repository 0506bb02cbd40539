#include "src/media/log_listener.h"

#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "src/media/libav.h"

namespace fovea {
namespace {

thread_local LogFindings* listening = nullptr;

// The program around this library may have decoders of its own, whose `opaque` is something else.
struct KnownFindings {
  std::mutex mutex;
  std::set<void*> addresses;
};

KnownFindings& Known() {
  static auto* const known = new KnownFindings;
  return *known;
}

LogFindings* AsFindings(void* opaque) {
  const std::lock_guard lock(Known().mutex);
  return Known().addresses.contains(opaque) ? static_cast<LogFindings*>(opaque) : nullptr;
}

// `source` starts with a pointer to its class, which says where its parent is.
LogFindings* FindingsOfDecoder(void* source) {
  while (source != nullptr) {
    const AVClass* type = *static_cast<const AVClass**>(source);
    if (type == avcodec_get_class()) return AsFindings(static_cast<AVCodecContext*>(source)->opaque);
    if (type == nullptr || type->parent_log_context_offset == 0) break;
    source = *reinterpret_cast<void**>(static_cast<char*>(source) + type->parent_log_context_offset);
  }
  return nullptr;
}

// Each phrase is pinned by a test, since another release of FFmpeg may reword it.
void OnLog(void* source, int /*level*/, const char* format, va_list arguments) {
  const std::string_view text = format;
  const bool ended_early = text.starts_with("File ended prematurely") || text.starts_with("EOI missing");
  const bool concealed = text.starts_with("concealing %d DC");
  const bool index_missing = text.starts_with("moov atom not found");
  const bool untrusted = text.starts_with("Peer certificate failed") || text.starts_with("The certificate's owner");
  const bool gives_size = text.starts_with("Picture size %ux%u") || text.starts_with("Frame size %dx%d") ||
                          text.starts_with("sof0: picture: %dx%d");
  if (!ended_early && !concealed && !index_missing && !untrusted && !gives_size) return;

  LogFindings* findings = listening != nullptr ? listening : FindingsOfDecoder(source);
  if (findings == nullptr) return;
  if (ended_early) findings->ended_early = true;
  if (concealed) findings->concealed = true;
  if (index_missing) findings->index_missing = true;
  if (untrusted) findings->untrusted = true;
  if (gives_size) findings->claimed_size = ClaimedSize{va_arg(arguments, uint32_t), va_arg(arguments, uint32_t)};
}

}  // namespace

LogFindings::LogFindings() {
  const std::lock_guard lock(Known().mutex);
  Known().addresses.insert(this);
}

LogFindings::~LogFindings() {
  const std::lock_guard lock(Known().mutex);
  Known().addresses.erase(this);
}

LogListener::LogListener(LogFindings& findings) : outer_(std::exchange(listening, &findings)) { CaptureLibavLog(); }

LogListener::~LogListener() { listening = outer_; }

void CaptureLibavLog() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, OnLog);
}

}  // namespace fovea
