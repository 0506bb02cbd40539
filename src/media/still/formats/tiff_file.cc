#include "src/media/still/formats/tiff_file.h"

#include <array>
#include <cstdio>

#include "src/media/still/bytes.h"
#include "src/media/still/decoder.h"

namespace fovea {

TiffFile::TiffFile(std::string_view bytes) : bytes_(bytes) {
  static constexpr auto kSelf = [](void* self) -> TiffFile& { return *static_cast<TiffFile*>(self); };
  const auto on_error = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    kSelf(self).error_ = text.data();
    return 1;
  };
  // libtiff passes on libjpeg's warning of data that ends too soon, and takes the pixels that it makes up.
  const auto on_warning = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    if (std::string_view(text.data()).ends_with("premature end of data segment")) {
      kSelf(self).concealed_damage_ = true;
      kSelf(self).error_ = text.data();
    }
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);

  const auto read = [](thandle_t self, void* buffer, tmsize_t count) {
    TiffFile& file = kSelf(self);
    const size_t copied = Slice(file.bytes_, file.position_).copy(static_cast<char*>(buffer), count);
    file.position_ += copied;
    return static_cast<tmsize_t>(copied);
  };
  const auto seek = [](thandle_t self, toff_t offset, int whence) {
    TiffFile& file = kSelf(self);
    return file.position_ = offset + (whence == SEEK_CUR   ? file.position_
                                      : whence == SEEK_END ? file.bytes_.size()
                                                           : 0);
  };
  const auto size = [](thandle_t self) -> toff_t { return kSelf(self).bytes_.size(); };
  const auto map = [](thandle_t self, void** start, toff_t* length) {
    *start = const_cast<char*>(kSelf(self).bytes_.data());  // It only reads.
    *length = kSelf(self).bytes_.size();
    return 1;
  };
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto unmap = [](thandle_t, void*, toff_t) {};
  tiff_.reset(TIFFClientOpenExt("TIFF", "r", this, read, write, seek, close, size, map, unmap, options.get()));
}

absl::Status TiffFile::Damage() const { return DamagedStill("TIFF", error_); }

}  // namespace fovea
