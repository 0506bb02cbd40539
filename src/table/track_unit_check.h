#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "src/table/track_table.h"

namespace fovea {

// Detects from a ball's motion that a table's times or positions are not in the unit that they were read in.
class TrackUnitCheck {
 public:
  enum class Space { kPixels, kMetres, kDirections };

  // `falls`: the rows are a ball's, which gravity pulls. `by_frame_rate`: the times come from a given frame rate.
  TrackUnitCheck(Space space, bool falls, bool by_frame_rate)
      : space_(space), falls_(falls), by_frame_rate_(by_frame_rate) {}

  void Add(const TrackRow& row);

  // What is wrong with the rows so far, and the remedy.
  std::optional<std::string> Problem() const;

 private:
  enum Symptom { kSparse, kDense, kFast, kHighAcceleration, kGravityLikeFeet, kSymptomCount };

  struct Place {
    double seconds = 0;
    std::array<double, 3> at{};
  };
  struct Track {
    Place last;
    std::optional<Place> spaced_before;  // These two lie far enough apart to show an acceleration through the noise.
    Place spaced;
    std::array<int, kSymptomCount> runs{};
  };
  struct Count {
    int64_t tests = 0;
    int64_t hits = 0;
    bool long_run = false;  // In one track, as when tables in different units were joined.
  };

  void Note(Track& track, Symptom symptom, bool shows);
  void NoteAcceleration(Track& track, const Place& place);
  bool Shows(Symptom symptom) const;
  std::optional<std::string> ScaleProblem() const;

  Space space_;
  bool falls_;
  bool by_frame_rate_;
  std::map<std::string, Track> tracks_;
  std::array<Count, kSymptomCount> counts_;
  double farthest_ = 0;  // From zero, along any axis.
  int64_t moves_ = 0;
};

}  // namespace fovea
