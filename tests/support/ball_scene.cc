#include "tests/support/ball_scene.h"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "tests/support/process.h"

namespace fovea {
namespace {

constexpr int kNoiseSpare = 64;  // Each frame takes its noise from another place in one larger picture.

cv::Point2d Seen(const cv::Matx23d& camera, cv::Point2d point) { return camera * cv::Vec3d(point.x, point.y, 1); }

}  // namespace

cv::Matx23d CameraSway::At(double seconds, cv::Size size) const {
  const auto wave = [&](double hertz, double phase) { return std::sin(2 * CV_PI * hertz * seconds + phase); };
  const auto tremor = [&](double phase) {
    return shake * (wave(3.1, phase) + wave(6.7, 2 * phase) + wave(10.9, 3 * phase)) / 1.5;
  };
  const double side = std::max(size.width, size.height);
  const cv::Matx23d roll =
      cv::getRotationMatrix2D_(cv::Point2f(size.width, size.height) / 2, tremor(3) * 180 / CV_PI, 1);
  return roll +
         cv::Matx23d(0, 0, side * (pan * wave(0.25, 0) + tremor(1)), 0, 0, side * (pan / 4 * wave(0.4, 0) + tremor(2)));
}

BallFootage::BallFootage(BallScene scene) : scene_(std::move(scene)) {
  for (const BallThrow& ball : scene_.throws) legs_.push_back(LegsOf(ball));
  const int side = std::max(scene_.size.width, scene_.size.height);
  margin_ = scene_.sway ? cvCeil(side * (scene_.sway->pan + 4 * scene_.sway->shake)) : 0;
  room_ = cv::Mat3b(scene_.size + cv::Size(2 * margin_, 2 * margin_), cv::Vec3b(150, 155, 155));
  if (!scene_.wall.empty()) cv::resize(scene_.wall, room_, room_.size());
  cv::RNG random(scene_.seed);
  PaintClutter(scene_.clutter, random, room_);
  const cv::Point corner(margin_ + cvRound(scene_.second_surface * scene_.size.width),
                         margin_ + cvRound(scene_.floor * scene_.size.height));
  cv::rectangle(room_, corner, {0, room_.rows}, cv::Scalar(70, 105, 135), cv::FILLED);
  cv::rectangle(room_, corner, {room_.cols, room_.rows}, cv::Scalar(85, 110, 75), cv::FILLED);
  cv::GaussianBlur(room_, room_, {3, 3}, 0.6);
  noise_.create(scene_.size + cv::Size(kNoiseSpare, kNoiseSpare), CV_8UC3);
  random.fill(noise_, cv::RNG::NORMAL, cv::Scalar::all(128), cv::Scalar::all(scene_.noise));
}

std::vector<BallFootage::Leg> BallFootage::LegsOf(const BallThrow& ball) const {
  constexpr double kShortestHop = 0.03;
  constexpr size_t kMaxLegs = 200;
  const double g = scene_.gravity, lowest = scene_.floor * scene_.size.height - ball.radius;
  std::vector<Leg> legs = {{ball.start, ball.from, ball.velocity, g}};
  while (legs.back().gravity > 0 && legs.size() < kMaxLegs) {
    const Leg leg = legs.back();
    const double impact = std::sqrt(leg.velocity.y * leg.velocity.y + 2 * g * std::max(0.0, lowest - leg.from.y));
    const double seconds = (impact - leg.velocity.y) / g, x = leg.from.x + leg.velocity.x * seconds;
    const double rebound = impact * ball.restitution[SurfaceAt(x)];
    const bool hops = 2 * rebound / g > kShortestHop;
    legs.push_back({leg.start + seconds,
                    {x, lowest},
                    {leg.velocity.x * ball.speed_kept[SurfaceAt(x)], hops ? -rebound : 0},
                    hops ? g : 0});
  }
  return legs;
}

size_t BallFootage::LegAt(size_t index, double seconds) const {
  return std::count_if(legs_[index].begin() + 1, legs_[index].end(),
                       [&](const Leg& leg) { return leg.start <= seconds; });
}

cv::Point2d BallFootage::PlaceOf(size_t index, double seconds) const {
  const Leg& leg = legs_[index][LegAt(index, seconds)];
  const double t = seconds - leg.start;
  return leg.from + leg.velocity * t + cv::Point2d(0, leg.gravity * t * t / 2);
}

cv::Matx23d BallFootage::CameraAt(double seconds) const {
  return scene_.sway ? scene_.sway->At(seconds, scene_.size) : cv::Matx23d::eye();
}

std::vector<BallTruth> BallFootage::TruthAt(double seconds) const {
  std::vector<BallTruth> truths;
  for (size_t i = 0; i < scene_.throws.size(); ++i) {
    const BallThrow& ball = scene_.throws[i];
    if (seconds < ball.start || seconds >= ball.start + ball.lasts) continue;
    const cv::Point2d place = PlaceOf(i, seconds), centre = Seen(CameraAt(seconds), place),
                      half(ball.radius, ball.radius);
    const cv::Rect2d picture({}, cv::Size2d(scene_.size));
    const bool visible = picture.contains(centre - half) && picture.contains(centre + half) &&
                         (cv::Rect2d(place - half, place + half) & cv::Rect2d(scene_.occluder)).empty();
    truths.push_back({i, centre, place, ball.radius, visible, static_cast<int>(LegAt(i, seconds))});
  }
  return truths;
}

std::vector<BounceTruth> BallFootage::BouncesOf(size_t index) const {
  std::vector<BounceTruth> bounces;
  for (const Leg& leg : std::span(legs_[index]).subspan(1)) {
    if (leg.start - scene_.throws[index].start < scene_.throws[index].lasts) {
      bounces.push_back({leg.start, leg.from, SurfaceAt(leg.from.x)});
    }
  }
  return bounces;
}

cv::Mat3b BallFootage::Render(int frame) const {
  constexpr int kSubframes = 8;  // Of the exposure, which is centred on the frame's time.
  const double now = SecondsOf(frame);
  const cv::Point margin(margin_, margin_);
  cv::Mat3b picture = room_.clone();
  cv::RNG people(scene_.seed + 1);
  for (int i = 0; i < scene_.walkers; ++i) {
    const double height = people.uniform(0.35, 0.6) * scene_.size.height, speed = people.uniform(0.6, 1.1) * height;
    const double lap = room_.cols + height,
                 walked = std::fmod(people.uniform(0.0, lap) + speed * now, lap) - height / 2;
    PaintWalker({i % 2 == 0 ? walked : room_.cols - walked, margin_ + scene_.floor * scene_.size.height}, height,
                6 * now + i,
                cv::Scalar{people.uniform(20., 220.), people.uniform(20., 220.), people.uniform(20., 220.)}, picture);
  }
  for (const BallTruth& truth : TruthAt(now)) {
    std::array<cv::Point2d, kSubframes> centres;
    for (int i = 0; i < kSubframes; ++i) {
      centres[i] = PlaceOf(truth.index, now + scene_.exposure * ((i + 0.5) / kSubframes - 0.5)) + cv::Point2d(margin);
    }
    const BallThrow& ball = scene_.throws[truth.index];
    if (scene_.shadow > 0)
      PaintShadow(centres[kSubframes / 2] + cv::Point2d(3, 1) * ball.radius, ball.radius, scene_.shadow, picture);
    PaintBall(ball.paint, centres, ball.radius, ball.spin * now + static_cast<double>(truth.index), picture);
  }
  if (!scene_.occluder.empty()) cv::rectangle(picture, scene_.occluder + margin, cv::Scalar(60, 75, 90), cv::FILLED);
  if (scene_.sway) {
    const cv::Matx23d camera = CameraAt(now) * cv::Matx33d(1, 0, -margin_, 0, 1, -margin_, 0, 0, 1);
    cv::warpAffine(picture.clone(), picture, camera, scene_.size);
  }
  const cv::Rect grain({frame * 37 % kNoiseSpare, frame * 23 % (kNoiseSpare - 1)}, scene_.size);
  cv::addWeighted(picture, 1, noise_(grain), 1, -128, picture);
  return picture;
}

void BallFootage::WriteVideo(const std::string& path, int frames) const {
  const ScratchFolder folder;
  {
    std::ofstream raw(folder / "frames", std::ios::binary);
    for (int frame = 0; frame < frames; ++frame)
      raw.write(Render(frame).ptr<char>(), std::streamsize{3} * scene_.size.area());
  }
  Ffmpeg({"-f", "rawvideo", "-pix_fmt", "bgr24", "-s", fmt::format("{}x{}", scene_.size.width, scene_.size.height),
          "-r", fmt::format("{}", scene_.frame_rate), "-i", folder / "frames", "-preset", "ultrafast", "-crf", "16",
          "-pix_fmt", "yuv420p", path});
}

}  // namespace fovea
