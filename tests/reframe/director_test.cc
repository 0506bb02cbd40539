// What an editor would do with made-up scenes.
#include <random>

#include <gmock/gmock.h>

#include "tests/reframe/scenes.h"

namespace fovea {
namespace {

using testing::ElementsAre;

EditPlan PlanOf(const Scenes& scenes, const DirectorOptions& options = {}) {
  PlanMaker maker(options);
  for (const CropScene& scene : scenes) maker.Add(scene);
  EditPlan plan = maker.Finish();
  EXPECT_EQ(plan.Validate(), absl::OkStatus());
  EXPECT_EQ(plan.source.frames, std::ssize(scenes));
  return plan;
}

EditPlan LivePlanOf(const Scenes& scenes, const DirectorOptions& options = {}) {
  LiveDirector director(options);
  PlanBuilder builder(options);
  for (const CropScene& scene : scenes) builder.Add(director.Next(scene));
  EditPlan plan = builder.Finish();
  EXPECT_EQ(plan.Validate(), absl::OkStatus());
  return plan;
}

std::vector<Layout> LayoutsOf(const EditPlan& plan) {
  std::vector<Layout> layouts;
  for (const Segment& segment : plan.segments) layouts.push_back(segment.layout);
  return layouts;
}

std::vector<Pane> PanesAt(const EditPlan& plan, int frame) { return plan.SegmentAt(frame).PanesAt(frame); }

double ShareShown(const Pane& pane, const cv::Rect2d& box) { return (pane.source & box).area() / box.area(); }

bool ShowsWhole(const EditPlan& plan, int frame, const cv::Rect2d& box) {
  return std::ranges::any_of(PanesAt(plan, frame), [&](const Pane& pane) { return ShareShown(pane, box) > 0.999; });
}

bool Slices(const EditPlan& plan, int frame, const cv::Rect2d& box) {
  return std::ranges::any_of(PanesAt(plan, frame), [&](const Pane& pane) {
    return ShareShown(pane, box) > 0.001 && ShareShown(pane, box) < 0.999;
  });
}

Person Talker(float x, bool talks, float side = 200) { return {{x, 400}, 1, side, talks ? 0.9F : 0.02F}; }

Scenes Dialogue(double seconds, double turn_seconds, double rate = 25) {
  const auto people = [&](double t) {
    const bool left_talks = std::fmod(t, 2 * turn_seconds) < turn_seconds;
    return std::vector{Talker(400, left_talks), Talker(1500, !left_talks)};
  };
  return Film(seconds, people, rate);
}

TEST(Director, CutsToWhoeverTalksALittleEarlyAndNeverPansAcrossTheWall) {
  const Scenes scenes = Dialogue(12, 6);
  const EditPlan plan = PlanOf(scenes, {.layouts = {Layout::kWindow}});
  ASSERT_EQ(plan.segments.size(), 2);
  EXPECT_THAT(plan.segments[1].first_seconds, testing::AllOf(testing::Gt(5.2), testing::Lt(6)));
  for (const int turn : {0, 1}) {
    EXPECT_EQ(plan.segments[turn].panes.at(0).keyframes.size(), 1);
    EXPECT_TRUE(ShowsWhole(plan, plan.segments[turn].frames.first, scenes[0].faces[turn].box));
  }
}

TEST(Director, StacksTwoWhoTradeLinesQuicklyWithTheLeftOneOnTop) {
  const Scenes scenes = Dialogue(8, 0.8);
  const EditPlan plan = PlanOf(scenes);
  ASSERT_THAT(LayoutsOf(plan), ElementsAre(Layout::kStack));
  const std::vector<Pane> panes = PanesAt(plan, 100);
  ASSERT_EQ(panes.size(), 2);
  for (const int i : {0, 1}) {
    EXPECT_EQ(panes[i].output, cv::Rect2d(0, 0.5 * i, 1, 0.5));
    EXPECT_GT(ShareShown(panes[i], scenes[0].faces[i].box), 0.999);
  }
}

TEST(Director, PutsThemSideBySideInASquare) {
  const EditPlan plan = PlanOf(Dialogue(8, 0.8), {.aspect = 1});
  EXPECT_EQ(PanesAt(plan, 100).at(1).output, cv::Rect2d(0.5, 0, 0.5, 1));
}

TEST(Director, KeepsToTheLayoutsThatItIsGiven) {
  const Scenes alone = Film(2, [](double) { return std::vector{Talker(400, true)}; });
  EXPECT_THAT(LayoutsOf(PlanOf(alone, {.layouts = {Layout::kStack}})), ElementsAre(Layout::kWindow));
  EXPECT_THAT(PanesAt(PlanOf(alone, {.layouts = {Layout::kFit}}), 0),
              ElementsAre(testing::Field(&Pane::source, cv::Rect2d({}, cv::Size2d(kFullHd)))));
}

TEST(Director, GivesAHeadRoomInFront) {
  for (const float facing : {-1.0F, 1.0F}) {
    Scenes scenes = Film(3, [](double) { return std::vector{Talker(900, true)}; });
    for (CropScene& scene : scenes) scene.faces[0].facing = facing;
    const cv::Rect2d window = PanesAt(PlanOf(scenes), 30).at(0).source;
    EXPECT_GT((window.x + window.width / 2 - 900) * facing, 20);
  }
}

TEST(Director, ZoomsInOnADistantTalkerAsFarAsTheResolutionAllows) {
  Scenes scenes = Film(3, [](double) { return std::vector{Talker(900, true, 70)}; });
  const cv::Rect2d window = PanesAt(PlanOf(scenes), 30).at(0).source;
  EXPECT_THAT(window.height, testing::AllOf(testing::Ge(480), testing::Lt(700)));
  EXPECT_THAT((400 - window.y) / window.height, testing::AllOf(testing::Gt(0.2), testing::Lt(0.45)));
  for (CropScene& scene : scenes) {
    scene.display_size = kFullHd / 3;
    scene.faces[0].box = {scene.faces[0].box.tl() / 3, scene.faces[0].box.br() / 3};
  }
  EXPECT_EQ(PanesAt(PlanOf(scenes), 30).at(0).source.height, 360);
}

TEST(Director, CentresAFaceThatIsTooLargeThoughOthersFit) {
  const Scenes scenes =
      Film(3, [](double) { return std::vector{At(300), At(520), Person{{1400, 500}, 1, 760, 0.6F}}; });
  const EditPlan plan = PlanOf(scenes, {.layouts = {Layout::kWindow, Layout::kFit}});
  ASSERT_THAT(LayoutsOf(plan), ElementsAre(Layout::kWindow));
  EXPECT_NEAR(PanesAt(plan, 30)[0].source.x + 304, 1400, 30);
}

TEST(Director, CutsASplitScreenAndAFaceCameraAlongTheirEdges) {
  Scenes split = Dialogue(6, 0.8), game = Film(6, [](double) {
                                     return std::vector{Person{{180, 900}, 0.3F, 110, 0.5F}, Person{{1000, 500}, 1, 0}};
                                   });
  const std::array<cv::Rect2f, 2> halves = {{{100, 150, 640, 800}, {1000, 150, 640, 800}}};
  const cv::Rect2f inset(0, 760, 440, 320);
  for (CropScene& scene : split) std::tie(scene.faces[0].panel, scene.faces[1].panel) = std::tie(halves[0], halves[1]);
  for (CropScene& scene : game) scene.faces[0].panel = inset;
  const auto lies_in = [](const Pane& pane, const cv::Rect2d& panel) { return (pane.source & panel) == pane.source; };

  const std::vector<Pane> people = PanesAt(PlanOf(split), 70), gamer = PanesAt(PlanOf(game), 70);
  ASSERT_EQ(people.size(), 2);
  EXPECT_TRUE(lies_in(people[0], halves[0]) && lies_in(people[1], halves[1]));
  ASSERT_EQ(gamer.size(), 2);
  EXPECT_TRUE(lies_in(gamer[0], inset));
  EXPECT_TRUE(gamer[1].source.contains({1000, 500}));
  EXPECT_EQ(ShareShown(gamer[1], inset), 0);
}

TEST(Director, FitsATitleWhileItIsShownAndASlideWhole) {
  const cv::Rect2f title(360, 480, 1200, 100);
  Scenes scenes = Film(12, [](double) { return std::vector{Person{{700, 300}, 1, 0}}; });
  for (int i = 100; i < 200; ++i) scenes[i].lines = {{1, title}};
  const EditPlan titled = PlanOf(scenes);
  EXPECT_THAT(LayoutsOf(titled), ElementsAre(Layout::kWindow, Layout::kFit, Layout::kWindow));
  for (int i = 100; i < 200; ++i) ASSERT_TRUE(ShowsWhole(titled, i, title)) << i;

  for (CropScene& scene : scenes) {
    scene.plainness = 0.8F;
    scene.lines = {{1, {150, 100, 800, 70}}, {2, {200, 300, 600, 40}}};
  }
  for (const EditPlan& plan : {PlanOf(scenes), LivePlanOf(scenes)}) {
    EXPECT_THAT(LayoutsOf(plan), ElementsAre(Layout::kFit));
    EXPECT_TRUE(ShowsWhole(plan, 0, {{}, cv::Size2d(kFullHd)}));
  }
}

TEST(Director, GivesCaptionsAPaneOfTheirOwnWhileTheyAreShown) {
  const std::array<cv::Rect2f, 2> captions = {{{500, 940, 920, 50}, {300, 940, 1320, 50}}};
  Scenes scenes = Film(8, [](double) { return std::vector{Talker(700, true)}; });
  for (int i = 50; i < 150; ++i) scenes[i].lines = {{1U + i / 100, captions[i / 100]}};
  const EditPlan plan = PlanOf(scenes, {.margins = {.bottom = 0.2}});
  ASSERT_THAT(LayoutsOf(plan), ElementsAre(Layout::kWindow));
  for (int i = 50; i < 150; ++i) {
    ASSERT_TRUE(ShowsWhole(plan, i, captions[i / 100]) && !Slices(plan, i, captions[i / 100])) << i;
    ASSERT_TRUE(ShowsWhole(plan, i, scenes[i].faces[0].box));
    ASSERT_LE(PanesAt(plan, i).at(1).output.br().y, 0.8);
  }
  for (const int i : {0, 40, 150, 199}) EXPECT_EQ(PanesAt(plan, i).size(), 1) << i;
}

TEST(Director, PutsCaptionsOnTheSeamOfAStackThatSharesOutTheSafeArea) {
  Scenes scenes = Dialogue(4, 0.8);
  for (CropScene& scene : scenes) scene.lines = {{1, {500, 940, 920, 50}}};
  const std::vector<Pane> panes = PanesAt(PlanOf(scenes, {.margins = {.top = 0.1, .bottom = 0.2}}), 50);
  ASSERT_EQ(panes.size(), 3);
  EXPECT_NEAR(panes[1].output.y, 0.45, 1e-4);
  EXPECT_NEAR(panes[2].output.y + panes[2].output.height / 2, 0.45, 1e-4);
}

TEST(LiveDirector, ShowsASubtitleThatLiesInABlackBar) {
  const cv::Rect2f subtitle(500, 980, 920, 50);
  Scenes scenes = Film(2, [](double) { return std::vector{Talker(700, true)}; });
  for (CropScene& scene : scenes) {
    scene.bars = {.found = {0, 140, 0, 140}, .possible = {0, 140}};
    scene.lines = {{1, subtitle}};
  }
  for (const EditPlan& plan : {PlanOf(scenes), LivePlanOf(scenes)}) EXPECT_TRUE(ShowsWhole(plan, 25, subtitle));
}

TEST(Director, LetsNeitherALogoNorATickerDecide) {
  // They draw more gaze than the subject does.
  Scenes scenes = Film(4, [](double) {
    return std::vector{Person{{500, 500}, 1, 0}, Person{{1750, 80}, 1.5F, 0}, Person{{1300, 1030}, 1.5F, 0}};
  });
  for (CropScene& scene : scenes) {
    scene.lines = {{1, {1650, 50, 200, 60}}, {.id = 2, .box = {0, 1000, 1920, 50}, .drift = 0.1F}};
  }
  const EditPlan plan = PlanOf(scenes);
  ASSERT_THAT(LayoutsOf(plan), ElementsAre(Layout::kWindow));
  ASSERT_EQ(PanesAt(plan, 50).size(), 1);
  EXPECT_TRUE(ShowsWhole(plan, 50, {400, 400, 200, 200}));
}

TEST(Director, KeepsFacesAndTitlesClearOfTheButtons) {
  const DirectorOptions options = {.margins = {.right = 0.3}};
  Scenes scenes = Film(3, [](double) { return std::vector{Talker(900, true, 280)}; });
  const auto right_edge = [&](const cv::Rect2d& box) {
    const Pane pane = PanesAt(PlanOf(scenes, options), 30).at(0);
    return pane.output.x + pane.output.width * (box.br().x - pane.source.x) / pane.source.width;
  };
  EXPECT_LE(right_edge(scenes[0].faces[0].box), 0.7);
  const cv::Rect2f title(160, 600, 1600, 100);
  for (CropScene& scene : scenes) scene.lines = {{1, title}};
  EXPECT_LE(right_edge(title), 0.7);
}

TEST(Director, StaysWithASubjectWhileItIsHidden) {
  const auto walker = [](double t) { return At(500 + 60 * t); };
  Scenes scenes = Film(10, [&](double t) {
    return t > 4 && t < 6 ? std::vector{Person{{1600, 600}, 1, 0}}
                          : std::vector{walker(t), Person{{1600, 600}, 0.3F, 0}};
  });
  for (int i = 150; i < 250; ++i) scenes[i].faces[0].id = 7;
  const EditPlan plan = PlanOf(scenes);
  EXPECT_EQ(plan.segments.size(), 1);
  for (int i = 0; i < 250; ++i) ASSERT_TRUE(ShowsWhole(plan, i, walker(i / 25.0).face())) << i;
}

TEST(Director, KeepsABallAndItsBounceInView) {
  Scenes scenes = Film(4, [](double) { return std::vector{Person{{800, 500}, 1, 0}}; });
  const cv::Rect2f bounce(1230, 900, 30, 30);
  const EditPlan without = PlanOf(scenes);
  for (int i = 0; i < 100; ++i)
    scenes[i].balls = {{1, cv::Rect2f(cv::Rect(1000 + 2 * i, 300 + 5 * i, 30, 30)), bounce, 0.3F}};
  const EditPlan plan = PlanOf(scenes);
  EXPECT_FALSE(ShowsWhole(without, 80, bounce));
  EXPECT_TRUE(ShowsWhole(plan, 80, bounce) && ShowsWhole(plan, 80, scenes[80].balls[0].box));
}

TEST(Director, ShowsACarWholeButMayCropAPerson) {
  Scenes scenes = Film(3, [](double) { return std::vector{Person{{900, 500}, 1, 0}}; });
  const cv::Rect2f figure(400, 300, 1000, 500);
  for (const bool is_person : {false, true}) {
    for (CropScene& scene : scenes) scene.figures = {{figure, 0.9F, is_person}};
    EXPECT_THAT(LayoutsOf(PlanOf(scenes)), ElementsAre(is_person ? Layout::kWindow : Layout::kFit));
  }
}

TEST(Director, FollowsWhomTheUserNamesWhoeverTalks) {
  Scenes scenes = Film(6, [](double) { return std::vector{Talker(400, true), Talker(1500, false)}; });
  const DirectorOptions window = {.layouts = {Layout::kWindow}};
  Scenes pointed = scenes;
  for (int i = 75; i < 150; ++i) scenes[i].faces[1].followed = true;
  for (int i = 25; i < 150; ++i) pointed[i].followed = {cv::Rect(900 + 3 * i, 800, 120, 120)};
  const EditPlan of_face = PlanOf(scenes, window), plan = PlanOf(pointed, window);
  for (int i = 0; i < 150; ++i) ASSERT_TRUE(ShowsWhole(of_face, i, scenes[0].faces[1].box)) << i;
  for (int i = 25; i < 150; ++i) ASSERT_TRUE(ShowsWhole(plan, i, pointed[i].followed[0])) << i;
}

TEST(Director, IsLessSureOfAShotThatItCannotShow) {
  Scenes scenes = Film(4, [](double t) {
    if (t < 2) return std::vector{Talker(900, true)};
    return std::vector{Person{{200, 500}, 1, 0}, Person{{960, 500}, 1, 0}, Person{{1700, 500}, 1, 0}};
  });
  scenes[50].follows_cut = true;
  const EditPlan plan = PlanOf(scenes, {.layouts = {Layout::kWindow}});
  ASSERT_EQ(plan.segments.size(), 2);
  EXPECT_EQ(plan.segments[1].shot, 1);
  EXPECT_GT(plan.segments[0].confidence, 0.8);
  EXPECT_LT(plan.segments[1].confidence, 0.5);
  EXPECT_THAT(LayoutsOf(PlanOf(scenes)), ElementsAre(Layout::kWindow, Layout::kFit));
}

TEST(Director, GoesOnThroughAShotThatIsTooLongToHold) {
  const Scenes steady = Film(200, [](double) { return std::vector{Talker(900, true)}; }, 5);
  const EditPlan held = PlanOf(steady);
  ASSERT_EQ(held.segments.size(), 1);
  EXPECT_EQ(held.segments[0].panes.at(0).keyframes.size(), 1);
  EXPECT_EQ(PlanOf(Dialogue(200, 10, 5), {.layouts = {Layout::kWindow}}).segments.size(), 20);
}

TEST(Director, MakesAPlanThatCanBeRenderedOfAnyScenes) {
  std::mt19937 random(3);
  const auto share = [&] { return std::uniform_real_distribution<float>()(random); };
  for (int film = 0; film < 40; ++film) {
    const cv::Size2f size = cv::Size(2 << random() % 12, 2 << random() % 12);
    const auto box = [&] {
      return cv::Rect2f((1.2F * share() - 0.2F) * size.width, (1.2F * share() - 0.2F) * size.height,
                        share() * share() * size.width, share() * share() * size.height);
    };
    Scenes scenes(1 + random() % 40, SceneWith({At(300)}));
    CropScene things;
    for (double seconds = 0; CropScene & scene : scenes) {
      if (random() % 12 == 0) things = {.plainness = share()};
      if (things.faces.size() < 4)
        things.faces.push_back({1 + static_cast<uint32_t>(random() % 5), box(), 1, share(), 0, box()});
      if (things.lines.size() < 3) things.lines.push_back({static_cast<uint32_t>(random() % 5), box()});
      scene = {.seconds = seconds += std::array{-0.2, 0.0, 0.2, 0.2, 0.2, 1e9}[random() % 6],
               .display_size = size,
               .follows_cut = random() % 30 == 0,
               .gaze = random() % 9 == 0 ? cv::Mat1b() : scene.gaze,
               .faces = things.faces,
               .lines = things.lines,
               .figures = {{box(), share(), false}},
               .plainness = things.plainness};
    }
    const DirectorOptions options = {.aspect = std::array{9.0 / 16, 1.0, 3.0, 0.01, 100.0}[film % 5],
                                     .margins = film % 3 == 0 ? Margins{0.4, 0.4, 0.4, 0.4} : Margins()};
    SCOPED_TRACE(film);
    PlanOf(scenes, options);
    LivePlanOf(scenes, options);
    EXPECT_EQ(PlanStill(scenes.back(), options).Validate(), absl::OkStatus());
  }
}

TEST(LiveDirector, CutsToWhoeverTalksSoonAfterTheyStart) {
  const Scenes scenes = Dialogue(12, 6);
  const EditPlan plan = LivePlanOf(scenes);
  ASSERT_THAT(LayoutsOf(plan), ElementsAre(Layout::kWindow, Layout::kWindow));
  EXPECT_THAT(plan.segments[1].first_seconds, testing::AllOf(testing::Ge(6), testing::Lt(7)));
  for (int i = 0; i < 300; ++i)
    ASSERT_TRUE(ShowsWhole(plan, i, scenes[0].faces[i < plan.segments[1].frames.first ? 0 : 1].box));
}

TEST(PlanStill, ShowsAHeadThatIsTooLargeWholeAndNeverZooms) {
  const Person close{{900, 560}, 1, 600}, distant{{900, 300}, 1, 60};
  const EditPlan banner = PlanStill(SceneWith({close}), {.aspect = 4});
  EXPECT_THAT(LayoutsOf(banner), ElementsAre(Layout::kFit));
  EXPECT_TRUE(ShowsWhole(banner, 0, close.face()));
  EXPECT_EQ(PanesAt(PlanStill(SceneWith({distant}), {.aspect = 1}), 0).at(0).source.height, 1080);
}

TEST(Poster, IsSharpTypicalAndOutsideAnyTransition) {
  // Long enough for the sample to be thinned. Only every tenth frame is sharp, and most of all an odd view and a
  // dissolve.
  Scenes scenes = Film(60, [](double) { return std::vector{At(900)}; });
  for (int i = 0; i < 1500; ++i) {
    scenes[i].colors.fill(i < 100 ? 220 : 100);
    scenes[i].sharpness = i < 100 || (i >= 700 && i < 725) ? 0.5F : i % 10 == 3 ? 0.2F : 0.1F;
  }
  scenes[720].follows_cut = true;
  scenes[720].change_seconds = 0.8F;
  const int poster = PlanOf(scenes).poster_frame;
  EXPECT_GE(poster, 100);
  EXPECT_EQ(scenes[poster].sharpness, 0.2F);
}

}  // namespace
}  // namespace fovea
