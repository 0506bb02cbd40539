#include "src/talk/talk_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fovea::talk {
namespace {

using dense::Joined, dense::Layer, dense::Logistic;

constexpr size_t kBands = kSoundBands, kCues = kMouthCues, kSigned = kSignedMouthCues;

// In the order of the file.
struct Weights {
  Judge::Weights<1 + kCues + 3 * kSigned> lips;
  Judge::Weights<5 * kBands> speech;
  Layer<kTaps * kCues, kEmbedding> mouth;
  Layer<kTaps * 2 * kBands, kEmbedding> sound;
  Layer<1, 1> able;
  Layer<3, 1> claim;
};

const Weights& BuiltInWeights() {
  static const auto weights = dense::BuiltIn<Weights>("talk");
  return *weights;
}

Floats<kEmbedding> Squashed(Floats<kEmbedding> values) {
  for (float& value : values) value = std::tanh(value);
  return values;
}

float LogAmount(float amount) { return std::log(std::abs(amount) + 0.01F) + 3; }

}  // namespace

void Ear::Add(const TalkTick::Sound& sound) {
  const auto power = static_cast<float>(cv::sum(sound[0] + sound[1])[0]) / (2 * kSoundBands);
  const float level = level_.Add({power}).front() + 1e-10F;
  Floats<2 * kBands> changes, sizes;
  Floats<kBands> spectrum{};
  for (int i = 0; i < 2 * kSoundBands; ++i) {
    changes[i] = std::log(sound[i / kSoundBands][i % kSoundBands] + 1e-3F * level);
    spectrum[i % kSoundBands] += changes[i] / 2;
  }
  const Floats<kBands>& usual = spectrum_.Add(spectrum);
  for (size_t i = 0; i < changes.size(); ++i) {
    changes[i] = (changes[i] - usual[i % kBands]) / 2;
    sizes[i] = std::abs(changes[i]);
  }
  changes_.Add(changes);
  embeddings_.Add(Squashed(BuiltInWeights().sound(changes_.all())));

  for (float& band : spectrum) band = (band - std::log(level)) / 4;
  speech_ = Logistic(judge_.Add(BuiltInWeights().speech, Joined(changes, sizes, spectrum)));
}

void Lips::Add(const MouthCues& cues, float frame_ticks, const Ear* ear) {
  const Weights& weights = BuiltInWeights();
  Floats<kSigned> moves, speeds, jolts;
  for (int i = 0; i < kSignedMouthCues; ++i) moves[i] = cues[i] * cues[i];
  const Floats<kSigned>& squares = squares_.Add(moves);
  for (int i = 0; i < kSignedMouthCues; ++i) {
    moves[i] = 2 * std::tanh(cues[i] / std::sqrt(squares[i] + 6e-4F) / 2);
    speeds[i] = LogAmount(cues[i]);
    jolts[i] = LogAmount(cues[i] - previous_[i]);
  }
  previous_ = cues;
  Floats<kCues - kSigned> amounts, surges;
  std::ranges::transform(std::span(cues.val).subspan(kSigned), amounts.begin(), LogAmount);
  std::ranges::transform(amounts, amounts_.Add(amounts), surges.begin(),
                         [](float amount, float usual) { return 1.5F * (amount - usual); });
  changes_.Add(Joined(moves, surges));

  // Speech turns round within three ticks, and chewing does not.
  const auto turns = [&](size_t age) {
    Floats<kSigned> products;
    std::ranges::transform(moves, changes_.Ago(age), products.begin(), std::multiplies());
    return products;
  };
  logit_ =
      judge_.Add(weights.lips, Joined(Floats<1>{LogAmount(frame_ticks)}, speeds, amounts, jolts, turns(1), turns(3)));

  if (ear == nullptr) {
    short_sums_ = long_sums_ = {};
    claim_ = 0;
    return;
  }
  embeddings_.Add(Squashed(weights.mouth(changes_.all())));
  able_ = Logistic(weights.able({logit_}).front());
  claim_ = able_ * std::exp(weights.claim(Joined(Floats<1>{ear->speech()}, Compare(*ear))).front());
}

// The sound's lag is unknown, so each lag counts by its posterior probability.
Floats<2> Lips::Compare(const Ear& ear) {
  constexpr float kNatsPerProduct = 0.2F;
  constexpr double kUsualLag = 1, kLagSpread = 1.2;  // Ticks.
  double priors = 0, posteriors = 0, lately = 0;
  for (int i = 0; i < kLags; ++i) {
    const int lag = i - kMostLag;
    const auto mouth = embeddings_.Ago(std::max(lag, 0)), sound = ear.embeddings().Ago(std::max(-lag, 0));
    const float product = std::transform_reduce(mouth.begin(), mouth.end(), sound.begin(), 0.F);
    short_sums_[i] = 0.92F * short_sums_[i] + product;
    long_sums_[i] = 0.98F * long_sums_[i] + product;
    const double prior = std::exp(-std::pow((lag - kUsualLag) / kLagSpread, 2) / 2) + 0.02;
    const double posterior = prior * std::exp(double{kNatsPerProduct * long_sums_[i]});
    priors += prior;
    posteriors += posterior;
    lately += posterior * kNatsPerProduct * short_sums_[i];
  }
  return {static_cast<float>(std::tanh(lately / posteriors / 3)),
          static_cast<float>(std::tanh(std::log(posteriors / priors) / 6))};
}

float Lips::Talking(const Ear* ear, float claims) const {
  constexpr float kUnheard = 0.25F;  // For lips that talk, while the sound is of something else.
  if (ear == nullptr) return Logistic(logit_);
  return std::lerp(able_ * claim_ / (1 + claims), Logistic(logit_), kUnheard);
}

}  // namespace fovea::talk
