#include "src/media/still/formats/jxl_frame.h"

#include <string>
#include <utility>

#include <jxl/decode_cxx.h>

#include "src/media/still/formats/boxes.h"

namespace fovea {
namespace {

// Without the boxes, between which it may be split.
std::string StartOfJxlCodestream(std::string_view file) {
  constexpr size_t kEnoughBytes = 1 << 20;
  if (file.starts_with("\xFF\x0A")) return std::string(file.substr(0, kEnoughBytes));
  std::string start;
  for (const auto& [name, content] : StillBoxesIn(file)) {
    if (name == "jxlc" || name == "jxlp") start += Slice(content, name == "jxlp" ? 4 : 0, kEnoughBytes - start.size());
  }
  return start;
}

// The first frame's header follows the colours. Empty if they cannot be read.
std::string_view FirstJxlFrame(std::string_view codestream) {
  const JxlDecoderPtr decoder = JxlDecoderMake(nullptr);
  if (!decoder) throw std::bad_alloc();
  JxlDecoderSubscribeEvents(decoder.get(), JXL_DEC_COLOR_ENCODING);
  JxlDecoderSetInput(decoder.get(), Unsigned(codestream), codestream.size());
  if (JxlDecoderProcessInput(decoder.get()) != JXL_DEC_COLOR_ENCODING) return {};
  return codestream.substr(codestream.size() - JxlDecoderReleaseInput(decoder.get()));
}

}  // namespace

bool IsPlainJxlPhoto(std::string_view file, const JxlBasicInfo& info) {
  if (info.have_preview == JXL_TRUE || info.num_extra_channels > 0) return false;
  const std::string codestream = StartOfJxlCodestream(file);
  const std::string_view frame = FirstJxlFrame(codestream);
  if (frame.empty()) return false;
  uint32_t bits = LittleEndianAt(frame, 0, 4);
  const auto take = [&](int count) { return std::exchange(bits, bits >> count) % (1U << count); };

  if (take(1) == 1) return true;                   // All is at its default.
  if (take(2) != 0 || take(1) != 0) return false;  // It only serves another frame, or it is modular.
  // The only flag that costs no memory is 128, which a recompressed JPEG has. It is coded as 17 and eight bits more.
  if (const uint32_t coding = take(2); coding != 0 && (coding != 2 || 17 + take(8) != 128)) return false;
  const bool xyb = info.uses_original_profile == JXL_FALSE;
  if (!xyb && take(1) == 1) take(6);  // The subsampling of YCbCr.
  take(xyb ? 2 + 6 : 2);              // The upsampling, and the scales of X and B.
  return take(2) == 0;                // One pass.
}

}  // namespace fovea
