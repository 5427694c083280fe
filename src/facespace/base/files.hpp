#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace facespace {

/// The whole file. Throws FileError.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Up to `count` bytes from the beginning; none of a file that cannot be read.
[[nodiscard]] std::string read_start(const std::filesystem::path& path, std::size_t count);

/// Replaces `path` in one step, so that readers see the old content or the new. Throws FileError.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws a FileError which says that `path` cannot be `action` ("read", "written"), for the reason in errno.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

/// Owns an open file, or nothing if the number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// An empty file that takes the place of `target` on commit(). Until then it has no name, so not even a kill
/// leaves it behind.
class PendingFile {
 public:
  enum class Access { usual, owner_only };

  /// Follows a symbolic link at `target`. Throws FileError if the target is not a regular file or its folder
  /// cannot be written.
  explicit PendingFile(const std::filesystem::path& target, Access access = Access::usual);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  /// Open for reading and writing.
  [[nodiscard]] int descriptor() const { return file_.number(); }
  /// A path by which this process can open it.
  [[nodiscard]] std::filesystem::path path() const { return "/proc/self/fd/" + std::to_string(descriptor()); }
  void append(std::string_view bytes);
  /// Waits until the content is on the disk, so that a power cut cannot leave a half-written target.
  void flush();
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path name_;  ///< Temporary, if it has one.
  Descriptor file_;
  bool flushed_ = false;
};

}  // namespace facespace
