// The parts of the network that tells who talks. Each takes a tick at a time, and holds what it remembers of one face
// or one sound track. training/talk/network.py is the same in PyTorch, and models/talk.md is the card.
#pragma once

#include <array>
#include <span>

#include "src/talk/layers.h"
#include "src/talk/talk_cues.h"

namespace fovea::talk {

// In the order of the file.
struct Weights {
  struct Judge {
    Dense first, middle, last;
  };
  struct Embedding {
    Dense first, last;
  };

  Judge lips, speech;
  Embedding mouth, sound;
  Dense mix;

  static const Weights& BuiltIn();
};

// A logit, from running means over three spans of what it sees in each tick.
class Judge {
 public:
  float Add(const Weights::Judge& weights, std::span<const float> inputs);

 private:
  std::array<RunningMean, 3> means_ = {RunningMean(0.75F), RunningMean(0.91F), RunningMean(0.97F)};
  float youth_ = 1;
};

inline constexpr int kTaps = 4, kEmbedding = 6;
inline constexpr int kMostLag = 5;  // Ticks by which the sound may be early or late.

class Ear {
 public:
  void Add(const TalkTick::Sound& sound);

  float speech() const { return speech_; }  // Its probability.
  const Recent& embeddings() const { return embeddings_; }

 private:
  RunningMean level_{0.98F}, spectrum_{0.7F};
  Recent changes_{kTaps, 2 * size_t{kSoundBands}}, embeddings_{kMostLag + 1, kEmbedding};
  Judge judge_;
  float speech_ = 0;
};

class Lips {
 public:
  // `ear` has had the same tick, and is null without sound.
  void Add(const MouthCues& cues, float frame_ticks, const Ear* ear);

  // By how much these lips agree better with the sound than `other`, if they talk.
  float LeadOver(const Lips& other) const;
  // `rival` is the greatest lead of another face over this one.
  float Talking(const Ear* ear, float rival) const;

 private:
  static constexpr int kLags = 2 * kMostLag + 1;

  void Compare(const Ear& ear);

  RunningMean squares_{0.96F};
  MouthCues previous_;
  Recent moves_{kTaps, kSignedMouthCues}, embeddings_{kMostLag + 1, kEmbedding};
  Judge judge_;
  float logit_ = 0;
  std::array<float, kLags> short_sums_{}, long_sums_{};  // Of the embeddings' products.
  float agrees_lately_ = 0, agrees_long_ = 0;            // From -1 to 1.
};

}  // namespace fovea::talk
