#pragma once

#include <absl/strings/ascii.h>

#include <string>
#include <string_view>

namespace rankmask {

// Without the white space around it. Debian's Abseil takes no std::string_view.
inline std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

// Trimmed and in lower case, as keys and choices are compared.
inline std::string Normalised(std::string_view text) {
  return absl::AsciiStrToLower(Trimmed(text));
}

}  // namespace rankmask
