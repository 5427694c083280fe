#include "facespace/base/temporary_names.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>

#include "facespace/base/files.hpp"
#include "facespace/base/hash.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

fs::path temporary_name(const fs::path& target, std::size_t number) {
  const std::string name = target.filename();
  return target.parent_path() /
         std::format(".facespace-{:016x}-{}.part", XXH3_64bits(name.data(), name.size()), number);
}

}  // namespace

fs::path claim_temporary_name(const fs::path& target, const std::function<bool(const fs::path&)>& create) {
  delete_abandoned_files(target);
  for (std::size_t number = 0;; ++number) {
    fs::path name = temporary_name(target, number);
    if (create(name)) return name;
    if (errno != EEXIST) throw_file_error(target, "written");
  }
}

void delete_abandoned_files(const fs::path& target) {
  constexpr std::size_t kLongestGap = 4;  // Writers that finished leave gaps among the numbers.
  for (std::size_t number = 0, end = kLongestGap; number < end; ++number) {
    const fs::path name = temporary_name(target, number);
    const Descriptor file(open(name.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file.number() < 0) continue;
    end = number + 1 + kLongestGap;
    if (flock(file.number(), LOCK_EX | LOCK_NB) == 0 && is_still_at(file.number(), name)) unlink(name.c_str());
  }
}

bool is_still_at(int descriptor, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

}  // namespace facespace
