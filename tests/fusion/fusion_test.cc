#include "fovea/fusion/fusion.h"

#include <cmath>

#include "tests/fusion/scenes.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

// The formula of the manual, cell by cell and in doubles.
cv::Mat1d FuseSlowly(const Fusion& fusion, const std::vector<Map>& maps) {
  const cv::Size size = maps[0].size();
  double total = 0;
  for (const Fusion::Member& member : fusion.members) total += std::abs(member.weight);
  cv::Mat1d mean = cv::Mat1d::zeros(size);
  for (size_t i = 0; i < maps.size(); ++i) {
    for (int cell = 0; cell < size.area(); ++cell) {
      const double value = fusion.geometric_offset ? std::log(maps[i](cell) + *fusion.geometric_offset) : maps[i](cell);
      mean(cell) += fusion.members[i].weight / total * value;
    }
  }
  const double sigma = fusion.blur * std::max(size.width, size.height);
  cv::GaussianBlur(mean, mean, {}, sigma, sigma, cv::BORDER_REFLECT);
  const Fusion::Center center = fusion.center.value();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double across = ((x + 0.5) / size.width - 0.5 - center.shift.x) / center.sigma.x;
      const double down = ((y + 0.5) / size.height - 0.5 - center.shift.y) / center.sigma.y;
      mean(y, x) = std::pow(fusion.geometric_offset ? std::exp(mean(y, x)) : mean(y, x), fusion.sharpening) *
                   std::exp(-(across * across + down * down) / 2);
    }
  }
  return mean * ((1 - fusion.floor) / cv::sum(mean)[0]) + fusion.floor / size.area();
}

TEST(Fuse, WithMembersAloneIsTheirWeightedMean) {
  const std::vector<Map> maps = {Map({1, 2}, {1.F, 0.F}), Map({1, 2}, {0.2F, 0.6F})};
  const Map fused = Fuse({.members = {{"a", 3}, {"b", 1}}}, maps, {2, 1});
  EXPECT_FLOAT_EQ(fused(0), 0.8F);
  EXPECT_FLOAT_EQ(fused(1), 0.15F);
}

TEST(Fuse, FollowsTheFormula) {
  Fusion arithmetic = KnownFusion();
  arithmetic.geometric_offset.reset();
  arithmetic.members[1].weight = 2;
  cv::RNG random(1);
  for (const cv::Size grid : {cv::Size(88, 50), {16, 88}}) {
    for (const Fusion& fusion : {KnownFusion(), arithmetic}) {
      const Scene scene(fusion, grid, 1, random);
      const cv::Mat1d fused = ToDensity(Fuse(fusion, scene.maps, grid));
      EXPECT_LT(cv::norm(fused, FuseSlowly(fusion, scene.maps), cv::NORM_L1), 2e-3);  // The blur's tails are cut.
    }
  }
}

TEST(Fuse, IgnoresAFlatMemberOfAGeometricMean) {
  cv::RNG random(2);
  Scene scene(KnownFusion(), {88, 50}, 1, random);
  scene.maps[2] = 0;
  const Map with_zeros = Fuse(KnownFusion(), scene.maps, {88, 50});
  scene.maps[2] = 0.7F;
  EXPECT_LT(cv::norm(with_zeros, Fuse(KnownFusion(), scene.maps, {88, 50}), cv::NORM_L1), 1e-5);
}

TEST(Fuse, GivesADensityAtTheEndsOfEveryRange) {
  Map corner = Map::zeros(16, 88);
  corner(0, 0) = 1;
  for (int bits = 0; bits < 64; ++bits) {
    Fusion fusion{.members = {{"a", (bits & 3) == 3 ? -1e9 : 1e-300}},
                  .blur = (bits & 4) != 0 ? Fusion::kMaxBlur : 1e-300,
                  .sharpening = (bits & 8) != 0 ? Fusion::kMaxSharpening : 0,
                  .center = Fusion::Center{{0.5, 0.5}, {Fusion::kMinCenterSigma, Fusion::kMinCenterSigma}},
                  .floor = (bits & 16) != 0 ? 1.0 : 0.0};
    if ((bits & 1) != 0) fusion.geometric_offset = 1e-6;
    ASSERT_OK(fusion.Validate());
    const Map density = ToDensity(Fuse(fusion, std::vector{(bits & 32) != 0 ? corner : Map(corner * 0)}, {88, 16}));
    EXPECT_TRUE(cv::checkRange(density, true, nullptr, 0, 1.001)) << bits;
    EXPECT_NEAR(cv::sum(density)[0], 1, 1e-4) << bits;
  }
}

TEST(FusionValidate, NamesTheFieldThatIsOutOfRange) {
  const std::vector<std::pair<std::string, void (*)(Fusion&)>> faults = {
      {"weight of 'b'", [](Fusion& fusion) { fusion.geometric_offset.reset(); }},
      {"geometric.offset", [](Fusion& fusion) { fusion.geometric_offset = 0; }},
      {"blur", [](Fusion& fusion) { fusion.blur = 3; }},
      {"sharpening", [](Fusion& fusion) { fusion.sharpening = NAN; }},
      {"center.sigma_x", [](Fusion& fusion) { fusion.center = Fusion::Center(); }},
      {"center.shift_y", [](Fusion& fusion) { fusion.center.value().shift.y = 1; }},
      {"floor", [](Fusion& fusion) { fusion.floor = -0.1; }},
  };
  for (const auto& [field, spoil] : faults) {
    Fusion fusion = KnownFusion();
    spoil(fusion);
    EXPECT_THAT(fusion.Validate(), StatusIs(absl::StatusCode::kInvalidArgument, field));
  }
}

}  // namespace
}  // namespace fovea
