// The library is compiled for SSSE3 and up. On an older processor it says so as it loads, instead of crashing later.
#ifdef __x86_64__
#include <cstdio>
#include <cstdlib>

namespace facespace {
namespace {

[[gnu::constructor(101), gnu::target("no-sse3")]] void require_ssse3() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("ssse3")) return;
  std::fputs("facespace needs a processor with SSSE3; in a virtual machine, choose a newer processor model\n", stderr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace facespace
#endif
