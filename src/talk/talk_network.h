// The parts of the network that tells who talks. Each takes a tick at a time, and holds what it remembers of one face
// or one sound track. training/talk/network.py is the same in PyTorch, and models/talk.md is the card.
#pragma once

#include <array>

#include "src/talk/memory.h"
#include "src/talk/talk_cues.h"

namespace fovea::talk {

inline constexpr size_t kTaps = 4, kEmbedding = 6;
inline constexpr int kMostLag = 5;  // Ticks by which the sound may be early or late.

using Embeddings = Recent<kMostLag + 1, kEmbedding>;

// A logit, from running means over three spans of what it sees in each tick.
class Judge {
 public:
  static constexpr size_t kHidden = 16;

  template <size_t kInputs>
  struct Weights {
    dense::Layer<kInputs, kHidden> first;
    dense::Layer<3 * kHidden + 1, kHidden> middle;
    dense::Layer<kHidden, 1> last;
  };

  template <size_t kInputs>
  float Add(const Weights<kInputs>& weights, const Floats<kInputs>& inputs) {
    const Floats<kHidden> hidden = dense::Rectified(weights.first(inputs));
    youth_ = std::max(0.85F * youth_, 1e-6F);
    const auto memory = dense::Joined(short_.Add(hidden), middle_.Add(hidden), long_.Add(hidden), Floats<1>{youth_});
    return weights.last(dense::Rectified(weights.middle(memory))).front();
  }

 private:
  RunningMean<kHidden> short_{0.75F}, middle_{0.91F}, long_{0.97F};
  float youth_ = 1;
};

class Ear {
 public:
  void Add(const TalkTick::Sound& sound);

  float speech() const { return speech_; }  // Its probability.
  const Embeddings& embeddings() const { return embeddings_; }

 private:
  RunningMean<1> level_{0.98F};
  RunningMean<kSoundBands> spectrum_{0.7F};
  Recent<kTaps, 2 * size_t{kSoundBands}> changes_;
  Embeddings embeddings_;
  Judge judge_;
  float speech_ = 0;
};

class Lips {
 public:
  // `ear` has had the same tick, and is null without sound.
  void Add(const MouthCues& cues, float frame_ticks, const Ear* ear);

  // The odds that these lips make the sound, against its coming from no face in view. 0 without sound.
  float claim() const { return claim_; }
  // `claims` is the sum over all faces.
  float Talking(const Ear* ear, float claims) const;

 private:
  static constexpr int kLags = 2 * kMostLag + 1;

  // How well the lips have agreed with the sound, lately and for long: -1 to 1.
  Floats<2> Compare(const Ear& ear);

  RunningMean<kSignedMouthCues> squares_{0.96F};
  RunningMean<kMouthCues - kSignedMouthCues> amounts_{0.85F};
  MouthCues previous_;
  Recent<kTaps, kMouthCues> changes_;
  Embeddings embeddings_;
  Judge judge_;
  Floats<kLags> short_sums_{}, long_sums_{};  // Of the embeddings' products.
  float logit_ = 0;
  float able_ = 0;  // The probability that they could be making any speech.
  float claim_ = 0;
};

}  // namespace fovea::talk
