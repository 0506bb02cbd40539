#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>

namespace fovea::trajectory {

// Online Bayesian linear regression for data that come in groups. A group's coefficients are the common ones plus a
// deviation of its own. Both have Student's t priors around 0, so weak evidence moves them little and strong evidence
// all the way, and one odd group does not move the others. Older groups count for less.
class HierarchicalRegression {
 public:
  static constexpr int kSize = 6;
  using Vector = std::array<double, kSize>;

  // value = slopes . coefficients + noise, where the noise has a variance of 1.
  struct Equation {
    Vector slopes = {};
    double value = 0;
  };
  // A normal likelihood of the coefficients, in information form.
  struct Evidence {
    std::array<double, kSize * kSize> precision = {};
    Vector weighted_mean = {};
  };
  struct Group {
    int64_t number = 0;  // 0 until it has evidence.
    Evidence evidence;
    double equations = 0;   // Their weighted number,
    double squares = 0;     // and the weighted sum of their values' squares.
    Vector variances = {};  // Of the deviation's prior, as the evidence has widened or narrowed it.
    Vector coefficients = {};
  };
  struct Scales {  // Of the priors. A coefficient stays 0 if its first two are.
    Vector common = {};
    Vector deviation = {};
    Vector widest = {};  // The sigma to which evidence may widen either prior.
  };

  explicit HierarchicalRegression(const Scales& scales);

  // Adds the equations of one observation, which counts as `weight` independent ones. It counts for less if no
  // plausible coefficients explain it.
  void Add(std::span<const Equation> equations, double weight, Group& group);

  const Vector& common() const { return common_; }
  const Vector& Of(const Group& group) const { return group.number == 0 ? common_ : group.coefficients; }

 private:
  struct Summary {
    int64_t group;
    Evidence evidence;  // Of the common coefficients.
  };

  double Plausibility(std::span<const Equation> equations, const Vector& coefficients) const;
  double NoiseVariance(const Group& group) const;
  void Solve(Group& group);

  Scales scales_;
  Vector variances_;  // As a group's, for the common coefficients.
  Vector common_ = {};
  std::deque<Summary> summaries_;  // Of the latest groups, the newest last.
  int64_t groups_ = 0;
};

}  // namespace fovea::trajectory
