#include "src/store/export_file.h"

#include "tests/store/fixture.h"

namespace fovea {
namespace {

const LoadedVersion kExported{{.id = {"lab", 7},
                               .card = {"toy", {{"gbvs", 1}}, "summary", {{"nss", 1.5}}},
                               .parent = 5,
                               .created = WallTime(std::chrono::seconds(1'700'000'000)),
                               .payload_bytes = 7,
                               .payload_sha256 = Sha256("payload")},
                              "payload"};

TEST(ExportFile, ComesBackAsItWent) {
  ASSERT_OK_AND_ASSIGN(const LoadedVersion decoded, DecodeExport(EncodeExport(kExported)));
  EXPECT_EQ(decoded.version, kExported.version);
  EXPECT_EQ(decoded.payload, "payload");
}

TEST(ExportFile, AnyCutAndAnyFlippedBitIsRefused) {
  const std::string whole = EncodeExport(kExported);
  for (size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THAT(DecodeExport(whole.substr(0, i)), StatusIs(Code::kInvalidArgument, "damaged")) << i;
    EXPECT_OK(CheckExportStart(whole.substr(0, i)));
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = whole;
      flipped[i] = static_cast<char>(flipped[i] ^ (1 << bit));
      EXPECT_FALSE(DecodeExport(flipped).ok()) << i;
    }
  }
  EXPECT_THAT(DecodeExport(whole + "x"), StatusIs(Code::kInvalidArgument, "8 bytes instead of 7"));
}

TEST(ExportFile, ANewerOrForeignOneIsToldFromItsStart) {
  std::string newer = EncodeExport(kExported);
  newer[8] = 2;
  EXPECT_THAT(CheckExportStart(newer.substr(0, 16)), StatusIs(Code::kFailedPrecondition, "format 2"));
  EXPECT_THAT(DecodeExport("name,x,y\n"), StatusIs(Code::kInvalidArgument, "not an exported model"));
}

}  // namespace
}  // namespace fovea
