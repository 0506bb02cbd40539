#include "src/base/utf8.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

TEST(Utf8, GivesTheCharactersThatTheCompilerEncoded) {
  std::string_view text = "a\u0080é€\uFFFD\U0001F600\U0010FFFF";
  for (const char32_t expected : std::u32string_view(U"a\u0080é€\uFFFD\U0001F600\U0010FFFF")) {
    EXPECT_EQ(TakeUtf8Character(text), expected);
  }
  EXPECT_TRUE(text.empty());
}

TEST(Utf8, PassesOverOneByteOfWhatIsMalformed) {
  // A stray continuation, a cut character, an interrupted one, an overlong slash, a surrogate, and past U+10FFFF.
  for (const std::string_view bad : {"\x80", "\xE2\x82", "\xE2\x82z", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    std::string_view text = bad;
    EXPECT_EQ(TakeUtf8Character(text), std::nullopt);
    EXPECT_EQ(text, bad.substr(1));
  }
}

}  // namespace
}  // namespace fovea
