#pragma once

#include <unistd.h>

#include <array>
#include <string_view>
#include <tuple>

#include "facespace/store/model_file.hpp"

namespace facespace {

/// The start of a SQLite file, with zeros for what cannot be read.
class FileHeader {
 public:
  /// This byte and the next are 1, or 2 in a file that has been put in WAL mode.
  static constexpr int kJournalModeByte = 18;

  explicit FileHeader(int descriptor) { std::ignore = pread(descriptor, bytes_.data(), bytes_.size(), 0); }

  [[nodiscard]] bool is_of_sqlite() const { return text().starts_with("SQLite format 3"); }
  [[nodiscard]] bool is_of_model() const { return is_of_sqlite() && text().ends_with("FSPC"); }
  [[nodiscard]] bool is_in_wal_mode() const { return bytes_[kJournalModeByte] == 2; }
  [[nodiscard]] bool is_too_new() const { return static_cast<unsigned char>(bytes_[63]) > kModelFormatVersion; }

 private:
  [[nodiscard]] std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

  std::array<char, 72> bytes_{};
};

}  // namespace facespace
