#include "facespace/base/unicode.hpp"

#include <gtest/gtest.h>

namespace facespace {
namespace {

TEST(Unicode, ComposingKeepsWhatIsNotUtf8) {
  EXPECT_EQ(composed("Zoe\u0308"), "Zo\u00eb");
  EXPECT_EQ(decomposed("Zo\u00eb"), "Zoe\u0308");
  EXPECT_EQ(composed("Zo\xeb"), "Zo\xeb");
}

TEST(Unicode, SpelledBytesComeBackAndOtherTextStays) {
  for (const char* text : {"Ren\xe9", "\xc3", "\xed\xa0\x80 \u00e9", R"(a\x41)", R"(\xc3\xa9)", R"(b\x)"}) {
    EXPECT_EQ(with_bytes_restored(with_bytes_spelled(text)), text);
  }
  EXPECT_EQ(with_bytes_spelled("\u00e9\xe9"), "\u00e9\\xe9");
}

}  // namespace
}  // namespace facespace
