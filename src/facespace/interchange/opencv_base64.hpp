#pragma once

#include <string>

#include "facespace/interchange/opencv_text.hpp"

namespace facespace {

/// The text with each Base64 block as the list of numbers that it stands for, on as many lines. A damaged block gives
/// an empty list.
[[nodiscard]] std::string without_base64(std::string text, OpenCvSyntax syntax);

}  // namespace facespace
