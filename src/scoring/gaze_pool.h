#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "src/scoring/gaze_grid.h"

namespace fovea {

// The gaze on all stimuli of a dataset, which gives each of them the negatives of shuffled AUC.
class GazePool {
 public:
  GazePool() = default;
  explicit GazePool(std::span<const StimulusPoints> stimuli);

  void Add(const StimulusPoints& stimulus);

  size_t stimuli() const { return stimuli_.size(); }
  size_t points() const { return places_.size(); }
  cv::Size display_size(size_t stimulus) const { return stimuli_[stimulus].display_size; }

  // The most points that CountOthers() takes for a picture of this size. The limit keeps the work on a stimulus from
  // growing with the dataset.
  static size_t MaxNegatives(cv::Size display_size);

  // How often the gaze on the other stimuli falls on each cell of `grid`; empty if they have none. Past MaxNegatives()
  // it takes a random sample, and another for each stimulus, so that the errors cancel in the dataset's mean.
  Map CountOthers(size_t own, cv::Size grid) const;

 private:
  struct Entry {
    cv::Size display_size;
    size_t points;
  };
  struct Place {
    uint32_t x, y;  // In 2^-32 of the picture's width and height.
    uint32_t stimulus;
  };

  std::vector<Entry> stimuli_;
  std::vector<Place> places_;  // Shuffled, so that any stretch of them is a fair sample.
  std::mt19937 random_{1};
};

}  // namespace fovea
