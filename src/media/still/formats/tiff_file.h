#pragma once

#include <tiffio.h>

#include <memory>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace fovea {

// libtiff's handle on a file in memory. It keeps libtiff's messages off standard error. The bytes must outlive it.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }  // Null if the file has no readable first page.

  // A field of the current page. `T` must be the type that libtiff has for it.
  template <typename T>
  T Field(uint32_t tag, T if_missing) const {
    TIFFGetField(get(), tag, &if_missing);
    return if_missing;
  }

  bool concealed_damage() const { return concealed_damage_; }
  absl::Status Damage() const;  // With libtiff's latest error.

 private:
  const std::string_view bytes_;
  toff_t position_ = 0;
  std::string error_ = "it cannot be decoded";
  bool concealed_damage_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace fovea
