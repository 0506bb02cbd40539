// The vectorised passes over whole pictures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fovea {

// The kernels work on whole vectors, so every row needs this many bytes of padding on either side.
inline constexpr int kBallRowPadding = 64;

using ColourRows = std::array<uint8_t*, 3>;

// Converts to half the brightness, blue against yellow, and red against green. `bgr` needs no padding.
void SplitOpponents(const uint8_t* bgr, int count, ColourRows out);

// How far each pixel lies outside the range of the background's pixel and its four neighbours, summed over the planes.
// A slight darkening counts half, since it is probably a shadow.
void CompareWithBackground(ColourRows picture, ColourRows background, ptrdiff_t stride, int count, uint8_t* change);

// Pixels that have changed by at most `threshold` are blended into the background. The others age by `ticks`, and
// replace it once they are older than `oldest`.
void BlendIntoBackground(ColourRows picture, const uint8_t* change, int count, uint8_t threshold, uint8_t ticks,
                         uint8_t oldest, ColourRows background, uint8_t* age);

// Interpolates a tile between four whole-pixel shifts. `right` and `down` are in 16ths of a pixel.
void ShiftTile(const uint8_t* from, ptrdiff_t stride, int width, int height, int right, int down, uint8_t* to);

}  // namespace fovea
