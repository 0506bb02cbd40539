#include "src/talk/talk_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "src/built_in/versions.h"

namespace fovea::talk {
namespace {

float Sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

Values Rectified(Values values) {
  for (float& value : values) value = std::max(value, 0.F);
  return values;
}

Values Embed(const Weights::Embedding& weights, const Recent& inputs) {
  Values embedding = weights.last(Rectified(weights.first(inputs.all())));
  for (float& value : embedding) value = std::tanh(value);
  return embedding;
}

void Append(Values& values, std::span<const float> more) { values.insert(values.end(), more.begin(), more.end()); }

}  // namespace

const Weights& Weights::BuiltIn() {
  static const Weights weights = [] {
    std::string_view file = FilesOfVersion("talk", NewestVersion("talk")).at(0);
    const auto next = [&] { return Dense(file); };
    return Weights{{next(), next(), next()}, {next(), next(), next()}, {next(), next()}, {next(), next()}, next()};
  }();
  return weights;
}

float Judge::Add(const Weights::Judge& weights, std::span<const float> inputs) {
  const Values hidden = Rectified(weights.first(inputs));
  Values memory;
  for (RunningMean& mean : means_) Append(memory, mean.Add(hidden));
  youth_ = std::max(0.85F * youth_, 1e-6F);
  memory.push_back(youth_);
  return weights.last(Rectified(weights.middle(memory))).front();
}

void Ear::Add(const TalkTick::Sound& sound) {
  const auto power = static_cast<float>(cv::sum(sound[0] + sound[1])[0]) / (2 * kSoundBands);
  const float level = level_.Add({&power, 1}).front() + 1e-10F;
  Values changes, spectrum(kSoundBands);
  for (const SoundBands& half : sound) {
    for (int band = 0; band < kSoundBands; ++band) {
      spectrum[band] += changes.emplace_back(std::log(half[band] + 1e-3F * level)) / 2;
    }
  }
  const Values& usual = spectrum_.Add(spectrum);
  for (size_t i = 0; i < changes.size(); ++i) changes[i] = (changes[i] - usual[i % kSoundBands]) / 2;
  changes_.Add(changes);
  embeddings_.Add(Embed(Weights::BuiltIn().sound, changes_));

  Values inputs = changes;
  for (const float change : changes) inputs.push_back(std::abs(change));
  for (const float band : spectrum) inputs.push_back((band - std::log(level)) / 4);
  speech_ = Sigmoid(judge_.Add(Weights::BuiltIn().speech, inputs));
}

void Lips::Add(const MouthCues& cues, float frame_ticks, const Ear* ear) {
  const MouthCues squares = cues.mul(cues);
  Values moves = squares_.Add({squares.val, kSignedMouthCues});
  for (int i = 0; i < kSignedMouthCues; ++i) moves[i] = 2 * std::tanh(cues[i] / std::sqrt(moves[i] + 6e-4F) / 2);
  moves_.Add(moves);

  Values inputs = {frame_ticks};
  Append(inputs, cues.val);
  for (int i = 0; i < kSignedMouthCues; ++i) inputs.push_back(cues[i] - previous_[i]);
  for (float& amount : inputs) amount = std::log(std::abs(amount) + 0.01F) + 3;
  // Speech turns round within three ticks, and chewing does not.
  for (const size_t age : {1, 3}) {
    for (size_t i = 0; i < moves.size(); ++i) inputs.push_back(moves[i] * moves_.Ago(age)[i]);
  }
  logit_ = judge_.Add(Weights::BuiltIn().lips, inputs);
  previous_ = cues;

  if (ear != nullptr) {
    embeddings_.Add(Embed(Weights::BuiltIn().mouth, moves_));
    Compare(*ear);
  } else {
    short_sums_ = long_sums_ = {};
  }
}

// The sound's lag is unknown, so each lag counts by its posterior probability.
void Lips::Compare(const Ear& ear) {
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
  agrees_lately_ = static_cast<float>(std::tanh(lately / posteriors / 3));
  agrees_long_ = static_cast<float>(std::tanh(std::log(posteriors / priors) / 6));
}

float Lips::LeadOver(const Lips& other) const {
  return Sigmoid(logit_) * std::max(agrees_long_ - other.agrees_long_, 0.F);
}

float Lips::Talking(const Ear* ear, float rival) const {
  constexpr float kUnheard = 0.25F;  // For lips that talk, while the sound is of something else.
  if (ear == nullptr) return Sigmoid(logit_);
  const Values heard = Weights::BuiltIn().mix(std::array{ear->speech(), agrees_lately_, agrees_long_, rival});
  return Sigmoid(logit_) * std::lerp(kUnheard, 1.F, Sigmoid(heard.front()));
}

}  // namespace fovea::talk
