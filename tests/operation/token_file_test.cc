#include <fstream>

#include "tests/operation/secured.h"

namespace fovea {
namespace {

class TokenFileChange : public SecuredServer {
 protected:
  void SetUp() override { Start(TlsFlags() + TokenFlags()); }

  Code CodeFor(const std::string& token) const { return TryReading(Connect(token)).code(); }
  bool IsWithdrawn(const std::string& token) const {
    return Eventually([&] { return CodeFor(token) == Code::kUnauthenticated; });
  }

  const std::string path_ = files_ / "tokens";
  const std::string whole_ = ReadFile(path_);
};

TEST_F(TokenFileChange, WithdrawsNothingWhileItsWriterHasItOpen) {
  std::ofstream writer(path_);
  writer << "user use " << kUserToken << '\n' << std::flush;
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 0"));
  EXPECT_EQ(CodeFor(kAdminToken), Code::kOk);
  writer.close();
  EXPECT_TRUE(IsWithdrawn(kAdminToken));
  EXPECT_EQ(CodeFor(kUserToken), Code::kOk);
}

TEST_F(TokenFileChange, WithdrawsNothingIfItBreaksOffWithinAToken) {
  WriteFile(path_, whole_.substr(0, whole_.find('\n') - 3));
  ASSERT_TRUE(server_->Shows("fovea_access_files_ok 0"));
  EXPECT_EQ(CodeFor(kAdminToken), Code::kOk);
  EXPECT_EQ(CodeFor(kUserToken.substr(0, kUserToken.size() - 3)), Code::kUnauthenticated);
  WriteFile(path_, whole_);
  EXPECT_TRUE(server_->Shows("fovea_access_files_ok 1"));
}

TEST_F(TokenFileChange, ThatIsRenamedIntoPlaceIsFinishedHoweverItEnds) {
  WriteFile(files_ / "new", "user use " + kUserToken);
  std::filesystem::rename(files_ / "new", path_);
  EXPECT_TRUE(IsWithdrawn(kAdminToken));
  EXPECT_EQ(CodeFor(kUserToken), Code::kOk);
}

}  // namespace
}  // namespace fovea
