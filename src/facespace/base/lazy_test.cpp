#include "facespace/base/lazy.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <latch>
#include <thread>

namespace facespace {
namespace {

TEST(Lazy, AForkedChildMakesWhatAThreadOfItsParentWasMaking) {
  const Lazy<int> lazy;
  std::latch making(1);
  std::latch forked(1);
  const std::jthread maker([&] {
    lazy.get([&] {
      making.count_down();
      forked.wait();
      return 1;
    });
  });
  making.wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(lazy.get([] { return 2; }));
  }
  forked.count_down();
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 2);
  EXPECT_EQ(lazy.get([] { return 3; }), 1);
}

}  // namespace
}  // namespace facespace
