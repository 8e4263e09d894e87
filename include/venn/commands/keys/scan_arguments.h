#pragma once

#include <charconv>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/engine/execution/arguments.h"

namespace venn {

inline uint64_t take_scan_cursor(Arguments& args) {
  std::string_view text = args.next();
  if (text.starts_with('+')) text.remove_prefix(1);
  uint64_t cursor = 0;
  const auto [end, error] = std::from_chars(text.data(), end_of(text), cursor);
  if (error != std::errc() || end != end_of(text)) throw CommandError("ERR invalid cursor");
  return cursor;
}

// What follows the cursor in a scan of one key.
struct MemberScanOptions {
  void take(Arguments& args, bool is_hash) {
    while (!args.empty()) take_one(args, is_hash);
  }

  void take_one(Arguments& args, bool is_hash) {
    if (args.accept("novalues")) {
      if (!is_hash) throw CommandError("ERR NOVALUES option can only be used in HSCAN");
      omits_values = true;
    } else if (args.accept("count")) {
      const int64_t number = args.integer();
      if (number < 1) throw CommandError(errors::kSyntax);
      count = static_cast<size_t>(number);
    } else {
      args.expect("match");
      pattern = args.next();
    }
  }

  size_t count = 10;
  std::string_view pattern = "*";
  bool omits_values = false;
};

}  // namespace venn
