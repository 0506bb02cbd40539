#include "src/ball/track_starter.h"

#include <optional>

namespace fovea {
namespace {

// Lengths are in radii, which makes these hold at any distance and resolution.
constexpr double kMostSpeed = 600;
constexpr double kMostGravity = 700;  // A table-tennis ball falls at 490 radii a second squared.
constexpr double kLongestChainSeconds = 0.5;

bool LookAlike(const BallCandidate& a, const BallCandidate& b) {
  const auto [small, large] = std::minmax(a.oval.radius, b.oval.radius);
  return large < 1.35F * small + 0.7F && cv::norm(a.colour - b.colour) < 8 + 0.5 * std::max(a.contrast, b.contrast);
}

// How far a measured centre may be off, in pixels.
double Slack(const BallCandidate& candidate) {
  return 0.7 + 0.12 * candidate.oval.radius + 0.08 * candidate.oval.length;
}

// How badly `next` continues the chain's flight; below 1 if it does.
double Misfit(const GlimpseChain& chain, const BallGlimpse& next) {
  const BallGlimpse& last = chain.back();
  const double seconds = next.seconds - last.seconds, radius = last.candidate.oval.radius;
  if (chain.size() == 1) return cv::norm(next.place - last.place) / (radius * (1 + kMostSpeed * seconds));
  const BallGlimpse& before = chain[chain.size() - 2];
  const cv::Point2d step = (last.place - before.place) * (seconds / (last.seconds - before.seconds));
  cv::Point2d miss = next.place - last.place - step;
  miss.y -= std::clamp(miss.y, 0.0, kMostGravity * radius * seconds * (next.seconds - before.seconds) / 2);
  return cv::norm(miss) / (2 * Slack(next.candidate) + 0.15 * cv::norm(step));
}

}  // namespace

// The more round things a scene throws up, the likelier it is that some line up by chance.
double TrackStarter::EvidenceNeeded(const std::vector<BallGlimpse>& glimpses, double frame_seconds) {
  constexpr double kMemorySeconds = 1;
  double rivals = 0;
  for (const BallGlimpse& glimpse : glimpses) rivals += std::min(1.0, std::pow(glimpse.candidate.contrast / 25.0, 2));
  watched_seconds_ = std::min(watched_seconds_ + frame_seconds, std::max(kMemorySeconds, frame_seconds));
  rivals_ += (rivals - rivals_) * frame_seconds / watched_seconds_;
  return 1.8 + 0.4 * std::clamp(rivals_ - 1, 0.0, 5.0);
}

void TrackStarter::Retime(const std::map<double, double>& times) {
  for (GlimpseChain& chain : chains_) {
    for (BallGlimpse& glimpse : chain) glimpse.seconds = Retimed(glimpse.seconds, times);
  }
}

std::vector<GlimpseChain> TrackStarter::Add(const std::vector<BallGlimpse>& glimpses, double frame_seconds) {
  constexpr size_t kMostChains = 256;
  constexpr size_t kLongestChain = 64;
  const double needed = EvidenceNeeded(glimpses, frame_seconds);
  if (glimpses.empty()) return {};
  const double now = glimpses.front().seconds;
  std::erase_if(chains_, [&](const GlimpseChain& chain) { return now - chain.back().seconds > 2.5 * frame_seconds; });

  std::vector<GlimpseChain> grown, complete;
  for (const BallGlimpse& glimpse : glimpses) {
    // It may be the first of a flight, or the second, or continue the longest chain that it fits.
    std::vector<GlimpseChain> own = {{glimpse}};
    const GlimpseChain* longest = nullptr;
    for (const GlimpseChain& chain : chains_) {
      if (!LookAlike(chain.back().candidate, glimpse.candidate) || Misfit(chain, glimpse) >= 1) continue;
      if (chain.size() == 1) {
        own.push_back({chain.back(), glimpse});
      } else if (longest == nullptr || chain.size() >= longest->size()) {
        longest = &chain;
      }
    }
    if (longest != nullptr) {
      GlimpseChain& chain = own.emplace_back(*longest);
      chain.push_back(glimpse);
      while (chain.size() > kLongestChain || (chain.size() > 6 && now - chain.front().seconds > kLongestChainSeconds)) {
        chain.erase(chain.begin());
      }
      if (BallEvidence(chain) >= needed) {
        complete.push_back(std::move(chain));
        continue;
      }
    }
    std::ranges::move(own, std::back_inserter(grown));
  }

  // A glimpse belongs to one ball.
  for (const GlimpseChain& taken : complete) {
    std::erase_if(chains_, [&](const GlimpseChain& chain) {
      return std::ranges::count(taken, chain.back().place, &BallGlimpse::place) > 0;
    });
  }
  std::ranges::move(grown, std::back_inserter(chains_));
  if (chains_.size() > kMostChains) chains_.erase(chains_.begin(), chains_.end() - kMostChains);
  return complete;
}

}  // namespace fovea
