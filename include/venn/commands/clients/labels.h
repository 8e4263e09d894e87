#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "venn/engine/execution/errors.h"

namespace venn {

// A client's labels appear unquoted in CLIENT LIST, so each must be one printable word.
inline std::string_view checked_label(std::string_view text,
                                      std::string_view what = "Client names") {
  if (std::ranges::all_of(text, [](char c) { return c >= '!' && c <= '~'; })) return text;
  throw CommandError("ERR " + std::string(what) +
                     " cannot contain spaces, newlines or special characters.");
}

}  // namespace venn
