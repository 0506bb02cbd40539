// The passes over whole pictures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fovea {

// The kernels work on whole vectors, so every row must have this many bytes to spare on either side.
inline constexpr int kBallRowSlack = 64;

using ColourRows = std::array<uint8_t*, 3>;

// To half the brightness, blue against yellow and red against green. `bgr` needs no slack.
void SplitOpponents(const uint8_t* bgr, int count, ColourRows out);

// How far each pixel lies outside the range of the backdrop's pixel and its four neighbours, summed over the planes.
// A slight darkening counts half, for it is probably a shadow.
void CompareWithBackdrop(ColourRows picture, ColourRows backdrop, ptrdiff_t stride, int count, uint8_t* change);

// Pixels that have changed by at most `threshold` are blended into the backdrop. The others age by `ticks`, and replace
// it once they are older than `oldest`.
void BlendIntoBackdrop(ColourRows picture, const uint8_t* change, int count, uint8_t threshold, uint8_t ticks,
                       uint8_t oldest, ColourRows backdrop, uint8_t* age);

// Interpolates a tile between four whole-pixel shifts. `right` and `down` are in 16ths of a pixel.
void ShiftTile(const uint8_t* from, ptrdiff_t stride, int width, int height, int right, int down, uint8_t* to);

}  // namespace fovea
