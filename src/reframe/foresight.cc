#include "src/reframe/foresight.h"

#include <algorithm>
#include <map>

#include <opencv2/core.hpp>

#include "src/reframe/path_search.h"
#include "src/reframe/text_roles.h"

namespace fovea::reframe {
namespace {

struct Tick {
  CropScene scene;  // That of the frame nearest to its middle.
  Map density;      // The sum of its frames'.
  double seconds = 0;
};

// Each frame adds to the ticks during which it is shown, in proportion to the overlap.
std::vector<Tick> GatherTicks(const std::deque<HeldFrame>& frames, int64_t first_tick, int count) {
  std::vector<Tick> ticks(count);
  const double usual_length = (frames.back().tick - frames.front().tick + 1) / static_cast<double>(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    if (!frames[i].scene || frames[i].scene->blank()) continue;
    size_t next = i + 1;
    while (next < frames.size() && !frames[next].scene) ++next;
    const double length = next < frames.size() ? frames[next].tick - frames[i].tick : usual_length;
    const double from = frames[i].tick - static_cast<double>(first_tick) + 0.5, to = from + length;
    const Map density = DensityOf(frames[i].scene->gaze);
    for (int row = std::max(static_cast<int>(from), 0); row < to && row < count; ++row) {
      Tick& tick = ticks[row];
      const double seconds = frames[i].weight * (std::min(to, row + 1.0) - std::max<double>(from, row)) * kTickSeconds;
      if (!(seconds > 0)) continue;
      if (tick.seconds == 0 || from <= row + 0.5) tick.scene = *frames[i].scene;
      if (tick.density.size() != density.size()) tick.density = Map::zeros(density.size());
      cv::scaleAdd(density, seconds, tick.density, tick.density);
      tick.seconds += seconds;
    }
  }
  return ticks;
}

constexpr int kTicksAfterLoss = 4;
constexpr float kTicksToTrust = 10;

using Track = std::map<int, SceneFace>;  // By tick.

// A panel is real if it stays where it is, and is then there all along.
void SteadyPanel(Track& track) {
  cv::Rect2f usual;
  ptrdiff_t most = 0;
  const size_t stride = track.size() / 16 + 1;
  for (size_t i = 0; const auto& [tick, face] : track) {
    if (i++ % stride != 0 || face.panel.empty()) continue;
    const auto agreeing = std::ranges::count_if(track, [&, &panel = face.panel](const auto& other) {
      return (panel & other.second.panel).area() > 0.97F * (panel | other.second.panel).area();
    });
    if (agreeing > most) std::tie(usual, most) = std::pair(face.panel, agreeing);
  }
  for (auto& [tick, face] : track) face.panel = 3 * most > std::ssize(track) ? usual : cv::Rect2f();
}

// Between two sightings a face is on the line from one to the other.
void FillGaps(Track& track, const std::vector<Tick>& all) {
  const auto ticks = static_cast<int>(all.size());
  const auto gaze_on = [&](const Track::value_type& sighting) {
    const Tick& tick = all[sighting.first];
    return GazeField(ToDensity(tick.density), tick.scene.display_size).On(sighting.second);
  };
  const bool followed = std::ranges::any_of(track, [](const auto& entry) { return entry.second.followed; });
  const Track seen = track;
  for (auto from = seen.begin(), to = std::next(from); to != seen.end(); from = to++) {
    if (to->first == from->first + 1) continue;
    const float gaze = std::min(gaze_on(*from), gaze_on(*to));
    for (int tick = from->first + 1; tick < to->first; ++tick) {
      const float part = static_cast<float>(tick - from->first) / static_cast<float>(to->first - from->first);
      const cv::Rect2f &a = from->second.box, &b = to->second.box;
      SceneFace& face = track[tick] = from->second;
      face.box = {a.tl() + (b.tl() - a.tl()) * part, a.br() + (b.br() - a.br()) * part};
      face.gaze_if_seen = gaze;
      face.talking = std::min(from->second.talking, to->second.talking);
    }
  }
  // One who is lost for good near either end of the frames has most likely only turned away.
  const auto& [first_tick, first_seen] = *seen.begin();
  const bool is_close_up = 2 * first_seen.box.height > static_cast<float>(all[first_tick].scene.display_size.height);
  const int reach = followed      ? ticks
                    : is_close_up ? kTicksAfterLoss
                                  : std::min<int>(kTicksAfterLoss, std::ssize(seen) / 2);
  const auto extend = [&](const Track::value_type& end, int step) {
    for (int tick = end.first + step; tick >= 0 && tick < ticks && std::abs(tick - end.first) <= reach; tick += step) {
      track[tick] = end.second;
    }
  };
  extend(*seen.begin(), -1);
  extend(*seen.rbegin(), 1);
  // One that is seen only briefly is a passer-by, or no face at all.
  const float lasting = std::min(
      static_cast<float>(seen.size()) / std::min(kTicksToTrust, 0.5F * static_cast<float>(std::max(ticks - 3, 1))),
      1.0F);
  float pace = 0, score = 0;
  for (const auto& [tick, face] : seen) {
    pace += face.pace / static_cast<float>(seen.size());
    score += face.score / static_cast<float>(seen.size());
  }
  for (auto& [tick, face] : track) {
    face.followed = followed;
    face.pace = std::max(face.pace, pace);
    face.score = score * (is_close_up ? 1 : lasting);
  }
}

// Talk is recognised late, and a cut should come early.
void AdvanceTalk(Track& track) {
  constexpr int kFirstAhead = 1, kLastAhead = 4;  // In ticks.
  const int last = track.rbegin()->first;
  for (auto& [tick, face] : track) {
    float sum = 0;
    for (int later = tick + kFirstAhead; later <= tick + kLastAhead; ++later)
      sum += track.at(std::min(later, last)).talking;
    face.talking = sum / (kLastAhead - kFirstAhead + 1);
  }
}

void ForeseeFaces(std::vector<Tick>& ticks) {
  std::map<uint32_t, Track> tracks;
  for (int row = 0; row < std::ssize(ticks); ++row) {
    for (const SceneFace& face : std::exchange(ticks[row].scene.faces, {})) tracks[face.id][row] = face;
  }
  for (auto& [id, track] : tracks) {
    SteadyPanel(track);
    FillGaps(track, ticks);
    AdvanceTalk(track);
    for (const auto& [row, face] : track) {
      if (ticks[row].scene.faces.size() < 2 * CropScene::kMaxFaces) ticks[row].scene.faces.push_back(face);
    }
  }
}

struct LineLife {
  int ticks = 0, first = 0, last = 0;
  float drift = 0;                // The sum.
  std::map<TextRole, int> roles;  // For how many ticks it has had each.
};

// A line has one drift and one role for all its life. It is there from a little before it is found.
void ForeseeLines(std::vector<Tick>& ticks) {
  constexpr int kTicksToFind = 2;
  std::map<uint32_t, LineLife> lives;
  int filled_ticks = 0;
  for (int row = 0; row < std::ssize(ticks); ++row) {
    filled_ticks += ticks[row].seconds > 0 ? 1 : 0;
    for (const SceneLine& line : ticks[row].scene.lines) {
      LineLife& life = lives.try_emplace(line.id, LineLife{.first = row}).first->second;
      life = {life.ticks + 1, life.first, row, life.drift + line.drift};
    }
  }
  for (Tick& tick : ticks) {
    // Nobody could read one that only flickers.
    std::erase_if(tick.scene.lines,
                  [&](const SceneLine& line) { return lives[line.id].ticks < std::min(filled_ticks / 2, 2); });
    for (SceneLine& line : tick.scene.lines)
      line.drift = lives[line.id].drift / static_cast<float>(lives[line.id].ticks);
    AssignTextRoles(tick.scene);
    for (const SceneLine& line : tick.scene.lines) ++lives[line.id].roles[line.role];
  }
  std::vector<std::pair<int, SceneLine>> added;
  for (int row = 0; row < std::ssize(ticks); ++row) {
    for (SceneLine& line : ticks[row].scene.lines) {
      const LineLife& life = lives[line.id];
      line.role = std::ranges::max_element(life.roles, {}, [](const auto& role) { return role.second; })->first;
      for (int early = std::max(row - kTicksToFind, 0); row == life.first && early < row; ++early)
        added.emplace_back(early, line);
      if (row == life.last && row + 1 < std::ssize(ticks)) added.emplace_back(row + 1, line);
    }
  }
  for (const auto& [row, line] : added) {
    if (ticks[row].scene.lines.size() < CropScene::kMaxLines) ticks[row].scene.lines.push_back(line);
  }
}

// Figures have no ids, and their outlines waver. Each takes its score from those around it in time.
void SteadyFigures(std::vector<Tick>& ticks) {
  constexpr int kReach = 3;
  std::vector<std::vector<SceneFigure>> seen(ticks.size());
  std::ranges::transform(ticks, seen.begin(), [](const Tick& tick) { return tick.scene.figures; });
  for (int row = 0; row < std::ssize(ticks); ++row) {
    for (SceneFigure& figure : ticks[row].scene.figures) {
      float score = 0, frames = 0;
      for (int other = std::max(row - kReach, 0); other <= row + kReach && other < std::ssize(ticks); ++other) {
        if (ticks[other].seconds == 0) continue;
        ++frames;
        const auto same = std::ranges::find_if(seen[other], [&](const SceneFigure& one) {
          return one.is_person == figure.is_person &&
                 (one.box & figure.box).area() > 0.3F * (one.box | figure.box).area();
        });
        score += same == seen[other].end() ? 0.5F : same->score;
      }
      figure.score = score / frames;
    }
  }
}

// A ball is in play if it is seen for a while and gets somewhere. Other things pass for one now and then.
void KeepBallsInPlay(std::vector<Tick>& ticks) {
  constexpr int kLeastTicks = 3;
  std::map<uint32_t, int> sightings;
  for (const Tick& tick : ticks) {
    for (const SceneBall& ball : tick.scene.balls) ++sightings[ball.id];
  }
  for (Tick& tick : ticks) {
    std::erase_if(tick.scene.balls, [&](const SceneBall& ball) { return sightings[ball.id] < kLeastTicks; });
  }
}

// Before the frame in which the user has pointed at something, it is taken to have come with the gaze near it.
void TraceFollowedBack(std::vector<Tick>& ticks) {
  const auto first = std::ranges::find_if(ticks, [](const Tick& tick) { return !tick.scene.followed.empty(); });
  if (first == ticks.end()) return;
  std::vector<cv::Rect2f> boxes = first->scene.followed;
  for (auto tick = std::make_reverse_iterator(first); tick != ticks.rend(); ++tick) {
    if (tick->density.empty()) continue;
    const GazeField gaze(ToDensity(tick->density), tick->scene.display_size);
    for (cv::Rect2f& box : boxes) {
      const auto around = [&](cv::Point2f step) { return gaze.Within(box + step); };
      const auto towards_more = [&](cv::Point2f step) {
        return step * std::clamp(2 * (around(step) - around(-step)) / (around({}) + 0.05F), -1.0F, 1.0F);
      };
      box += towards_more({box.width / 2, 0}) + towards_more({0, box.height / 2});
    }
    tick->scene.followed = boxes;
  }
}

}  // namespace

std::vector<Moment> MomentsOf(const std::deque<HeldFrame>& frames, int64_t first_tick, int64_t last_tick,
                              const cv::Rect& area, const Remit& remit) {
  std::vector<Tick> ticks = GatherTicks(frames, first_tick, static_cast<int>(last_tick - first_tick) + 1);
  ForeseeFaces(ticks);
  ForeseeLines(ticks);
  SteadyFigures(ticks);
  KeepBallsInPlay(ticks);
  TraceFollowedBack(ticks);
  std::vector<Moment> moments;
  for (const Tick& tick : ticks) {
    moments.push_back(Weigh(tick.scene, tick.density.empty() ? Map() : ToDensity(tick.density), area, remit));
    moments.back().seconds = static_cast<float>(tick.seconds);
  }
  for (size_t row = 0; row + 1 < moments.size(); ++row) {
    if (moments[row + 1].gaze_worth > 0) moments[row].gaze_ahead = moments[row + 1].gaze;
  }
  return moments;
}

}  // namespace fovea::reframe
