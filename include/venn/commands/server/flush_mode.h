#pragma once

#include "venn/engine/execution/arguments.h"

namespace venn {

inline constexpr std::string_view kFlushMode = "[ASYNC | SYNC]";

// Keys are always freed in slices, and scripts at once, so the two modes are alike.
inline void skip_flush_mode(Arguments& args, std::string_view error = errors::kSyntax) {
  if (!args.accept("async")) args.accept("sync");
  if (!args.empty()) throw CommandError(error);
}

}  // namespace venn
