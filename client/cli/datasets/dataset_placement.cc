#include "client/cli/datasets/dataset_placement.h"

#include <algorithm>

#include "fovea/base/status.h"

namespace fovea {
namespace {

cv::Rect2d Centred(cv::Size2d size, cv::Size2d screen) {
  return {cv::Point2d(screen.width - size.width, screen.height - size.height) / 2, size};
}

absl::StatusOr<cv::Rect2d> PictureOnScreen(const GazeCoordinates& coordinates, cv::Size picture) {
  if (coordinates.placement == Placement::kRect) return cv::Rect2d(coordinates.rect);
  if (!coordinates.screen) {
    return InvalidArgument(
        "its gaze is on the screen, and the picture's place there is unknown; give --screen WxH with --placement fit, "
        "centre or stretch, or --placement WxH+X+Y");
  }
  const cv::Size2d screen = *coordinates.screen;
  const cv::Size2d size = picture;
  if (coordinates.placement == Placement::kStretch || screen == size) return Centred(screen, screen);
  if (coordinates.placement == Placement::kCentre) return Centred(size, screen);
  if (coordinates.placement == Placement::kFit) {
    return Centred(size * std::min(screen.width / size.width, screen.height / size.height), screen);
  }
  return InvalidArgument(
      "the place of a {}x{} picture on the {}x{} screen is unknown; give --placement fit, centre, "
      "stretch or WxH+X+Y",
      size.width, size.height, screen.width, screen.height);
}

// To pixels of a surface of this size, from its top-left corner.
GazeTransform ToSurface(const GazeCoordinates& coordinates, PixelOrigin usual_origin, cv::Size2d size) {
  GazeTransform transform;
  if (coordinates.units == GazeUnits::kFractions) {
    transform.scale = {size.width, size.height};
  } else if (coordinates.origin != GazeOrigin::kCentre &&
             coordinates.pixel_origin.value_or(usual_origin) == PixelOrigin::kCentre) {
    transform.offset = {0.5, 0.5};
  }
  if (coordinates.origin != GazeOrigin::kTopLeft) transform.scale.y *= -1;
  if (coordinates.origin == GazeOrigin::kBottomLeft) transform.offset.y = size.height - transform.offset.y;
  if (coordinates.origin == GazeOrigin::kCentre) transform.offset = {size.width / 2, size.height / 2};
  return transform;
}

}  // namespace

GazeCoordinates CoordinatesOf(const GazeTable& table, GazeCoordinates given) {
  if (!given.units) given.units = table.units;
  if (!given.origin) given.origin = table.origin;
  if (!given.screen && table.screen) given.screen.emplace(table.screen->width, table.screen->height);
  return given;
}

absl::StatusOr<GazeTransform> PlaceGaze(GazeSpace space, const GazeCoordinates& coordinates, cv::Size picture) {
  const cv::Point2d first_centre(0.5, 0.5);
  const cv::Point2d size(picture.width, picture.height);
  if (space == GazeSpace::kPictureFractions) return GazeTransform{size, -first_centre, true, true};
  if (space == GazeSpace::kPicturePixels) return GazeTransform{{1, 1}, -first_centre, true};
  if (space == GazeSpace::kPixelsFromPictureCentre) return GazeTransform{{1, 1}, size / 2 - first_centre, true};

  const bool fractions = coordinates.units == GazeUnits::kFractions;
  if (space != GazeSpace::kScreenPixels && !coordinates.screen && coordinates.placement == Placement::kUnknown) {
    const PixelOrigin usual = space == GazeSpace::kPixelCentres ? PixelOrigin::kCentre : PixelOrigin::kCorner;
    const GazeTransform transform = ToSurface(coordinates, usual, picture);
    return GazeTransform{transform.scale, transform.offset - first_centre, false, fractions};
  }
  FOVEA_ASSIGN_OR_RETURN(const cv::Rect2d rect, PictureOnScreen(coordinates, picture));
  if (!coordinates.screen && (fractions || coordinates.origin != GazeOrigin::kTopLeft)) {
    return InvalidArgument("--gaze-units fractions and --gaze-origin need the screen's size; give --screen WxH");
  }
  const GazeTransform to_screen = ToSurface(coordinates, PixelOrigin::kCorner, coordinates.screen.value_or(cv::Size()));
  const auto zoom = [&](cv::Point2d p) { return cv::Point2d(p.x * size.x / rect.width, p.y * size.y / rect.height); };
  return GazeTransform{zoom(to_screen.scale), zoom(to_screen.offset - rect.tl()) - first_centre, true, fractions};
}

}  // namespace fovea
