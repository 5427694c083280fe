#pragma once

#include <format>

#include "facespace/base/error.hpp"

namespace facespace {

/// Throws OptionError unless the option's `value` is from `least` to `most`.
template <class Number>
void check_between(std::string_view name, Number value, Number least, Number most) {
  if (!(value >= least && value <= most)) {
    throw OptionError(std::format("{} is {}; use {} to {}", name, value, least, most));
  }
}

}  // namespace facespace
