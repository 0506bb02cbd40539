#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "tests/saliency/reference/reference.h"
#include "tests/saliency/reference/steps.h"

namespace fovea::reference {
namespace {

// This and ResizeAndTurn() work along the rows and transpose, so that two calls cover both axes.
Plane HalveAndTurn(const Plane& plane) {
  constexpr std::array kTaps = {1, 5, 10, 10, 5, 1};
  Plane result(plane.cols / 2, plane.rows);
  for (int row = 0; row < plane.rows; ++row) {
    for (int i = 0; i < result.rows; ++i) {
      double sum = 0;
      double weight = 0;
      for (int x = std::max(2 * i - 2, 0); x <= std::min(2 * i + 3, plane.cols - 1); ++x) {
        sum += kTaps[x - 2 * i + 2] * plane(row, x);
        weight += kTaps[x - 2 * i + 2];
      }
      result(i, row) = sum / weight;
    }
  }
  return result;
}

Plane Halve(const Plane& plane) {
  return std::min(plane.rows, plane.cols) <= 10 ? plane : HalveAndTurn(HalveAndTurn(plane));
}

// MATLAB's bicubic, which widens its kernel when it shrinks.
Plane ResizeAndTurn(const Plane& plane, int length) {
  const double step = static_cast<double>(plane.cols) / length;
  const double width = std::max(step, 1.0);
  Plane result = Plane::zeros(length, plane.rows);
  for (int i = 0; i < length; ++i) {
    const double centre = (i + 0.5) * step - 0.5;
    double total = 0;
    for (int x = cvCeil(centre - 2 * width); x <= centre + 2 * width; ++x) {
      const double t = std::abs(x - centre) / width;
      const double weight = t <= 1 ? 1.5 * t * t * t - 2.5 * t * t + 1 : -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2;
      for (int row = 0; row < plane.rows; ++row) result(i, row) += weight * plane(row, Mirror(x, plane.cols));
      total += weight;
    }
    result.row(i) /= total;
  }
  return result;
}

Plane Bicubic(const Plane& plane, cv::Size size) {
  return ResizeAndTurn(ResizeAndTurn(plane, size.width), size.height);
}

Plane Taper(const Plane& plane, int border) {
  border = std::min(border, std::min(plane.rows, plane.cols) / 2);
  Plane result = plane.clone();
  for (int k = 1; k <= border; ++k) {
    for (Plane line : {result.row(k - 1), result.row(plane.rows - k), result.col(k - 1), result.col(plane.cols - k)}) {
      line *= k / (border + 1.0);
    }
  }
  return result;
}

Plane Luminance(const Plane& plane, const std::array<double, 9>& curve) {
  Plane result = plane.clone();
  for (double& value : result) {
    const double code = 255 * value;
    const int piece = std::min(static_cast<int>(code / 32), 7);
    value = std::lerp(curve[piece], curve[piece + 1], (code - 32 * piece) / (piece == 7 ? 31 : 32));
  }
  return result;
}

Plane GaborResponse(const Plane& intensity, double angle, double phase) {
  Plane kernel(27, 27);
  for (int y = -13; y <= 13; ++y) {
    for (int x = -13; x <= 13; ++x) {
      const double u = y * std::cos(angle) - x * std::sin(angle);
      const double v = y * std::sin(angle) + x * std::cos(angle);
      kernel(y + 13, x + 13) = std::cos(2 * u + phase) * std::exp(-u * u / 8 - v * v / 32);
    }
  }
  kernel -= cv::mean(kernel);
  Plane response;
  cv::filter2D(intensity, response, CV_64F, kernel / cv::norm(kernel), {-1, -1}, 0, cv::BORDER_REPLICATE);
  return cv::abs(response);
}

std::vector<Plane> Features(const Planes& bgr, const Plane& intensity) {
  const Plane r = Luminance(bgr[2], {.025, .029, .057, .139, .294, .493, .654, .794, 1});
  const Plane g = Luminance(bgr[1], {.008, .012, .044, .135, .300, .501, .665, .802, 1});
  const Plane b = Luminance(bgr[0], {.042, .047, .084, .178, .345, .529, .677, .817, 1});
  std::vector<Plane> features = {intensity, 0.4134 * r + 1.3425 * g + 0.2604 * b, 0.6334 * r - 0.3702 * g - 0.2656 * b,
                                 -0.1708 * r - 0.5278 * g + 0.6956 * b};
  for (const double degrees : {0, 45, 90, 135}) {
    const double angle = degrees * std::numbers::pi / 180;
    features.push_back(
        Taper(GaborResponse(intensity, angle, 0) + GaborResponse(intensity, angle, std::numbers::pi / 2), 13));
  }
  return features;
}

Plane Nearness(cv::Size grid) {
  const double sigma = 0.15 * (grid.width + grid.height) / 2;
  Plane nearness(grid.area(), grid.area());
  for (int i = 0; i < grid.area(); ++i) {
    for (int j = 0; j < grid.area(); ++j) {
      const cv::Point apart(i % grid.width - j % grid.width, i / grid.width - j / grid.width);
      nearness(i, j) = std::exp(-apart.dot(apart) / (2 * sigma * sigma));
    }
  }
  return nearness;
}

// The equilibrium of a chain with symmetric weights is their normalised row sum.
Plane Activation(const Plane& feature, const Plane& nearness) {
  Plane activation(feature.size(), 1.0);
  if (!IsFlat(feature)) {
    const double* f = feature[0];
    for (int i = 0; i < nearness.rows; ++i) {
      double sum = 0;
      for (int j = 0; j < nearness.cols; ++j) sum += std::abs(f[i] - f[j]) * nearness(i, j);
      activation(i) = sum;
    }
  }
  return activation / cv::sum(activation)[0];
}

// The plane at a quarter (level 0), an eighth or a sixteenth of its size.
Plane AtLevel(Plane plane, int level) {
  for (int halvings = 0; halvings < level + 2; ++halvings) plane = Halve(plane);
  return plane;
}

Planes Colours(const Frame& frame) { return Split(frame.Bgr(View::k352), 1.0 / 255); }

Plane Brightest(const Planes& bgr) { return cv::max(Plane(cv::max(bgr[0], bgr[1])), bgr[2]); }

Plane MapOfFeatures(cv::Size size, const std::function<std::vector<Plane>(int level)>& features_at) {
  const cv::Size grid(static_cast<int>(std::lround(size.width * 32.0 / 352)),
                      static_cast<int>(std::lround(size.height * 32.0 / 352)));
  const Plane nearness = Nearness(grid);
  Plane sum = Plane::zeros(grid);
  for (int level = 0; level < 3; ++level) {
    for (const Plane& feature : features_at(level)) sum += Power(Activation(Bicubic(feature, grid), nearness), 1.5);
  }
  Plane blurred;
  cv::GaussianBlur(Unit(Taper(sum, 4)), blurred, {3, 3}, 0.64, 0.64, cv::BORDER_REPLICATE);
  return Unit(Bicubic(Unit(blurred), size));
}

// Samples at (x + cos, y - sin), bilinearly.
Plane Shifted(const Plane& plane, double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  Plane result = Plane::zeros(plane.size());
  for (int cell = 0; cell < plane.size().area(); ++cell) {
    const cv::Point place(cell % plane.cols, cell / plane.cols);
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        result(place) +=
            std::max(0.0, 1 - std::abs(dx - std::cos(angle))) * std::max(0.0, 1 - std::abs(dy + std::sin(angle))) *
            plane(std::clamp(place.y + dy, 0, plane.rows - 1), std::clamp(place.x + dx, 0, plane.cols - 1));
      }
    }
  }
  return result;
}

Plane MapOfChanges(const FrameWindow& window, std::vector<Plane> (*changes)(const Plane& now, const Plane& before)) {
  return MapOfFeatures(window.current->size(View::k352), [&](int level) {
    const Plane now = AtLevel(Brightest(Colours(*window.current)), level);
    const Plane before = AtLevel(Brightest(Colours(*window.earlier.at(0))), level);
    const double noise = std::clamp(7 * cv::mean(cv::abs(now - before))[0], 0.5 / 255, 4.0 / 255);
    std::vector<Plane> features;
    for (const Plane& change : changes(now, before)) {
      const Plane above_noise = cv::max(cv::abs(change) - noise, 0);
      if (cv::countNonZero(above_noise) > 0) features.push_back(above_noise);
    }
    return features;
  });
}

}  // namespace

cv::Mat1d Gbvs(const FrameWindow& window) {
  const Planes bgr = Colours(*window.current);
  return MapOfFeatures(window.current->size(View::k352), [&](int level) {
    return Features({AtLevel(bgr[0], level), AtLevel(bgr[1], level), AtLevel(bgr[2], level)},
                    AtLevel(Brightest(bgr), level));
  });
}

cv::Mat1d GbvsFlicker(const FrameWindow& window) {
  return MapOfChanges(window, [](const Plane& now, const Plane& before) { return std::vector{Plane(now - before)}; });
}

cv::Mat1d GbvsMotion(const FrameWindow& window) {
  return MapOfChanges(window, [](const Plane& now, const Plane& before) {
    std::vector<Plane> changes;
    for (const double degrees : {0, 45, 90, 135}) {
      changes.emplace_back(now.mul(Shifted(before, degrees)) - before.mul(Shifted(now, degrees)));
    }
    return changes;
  });
}

}  // namespace fovea::reference
