#pragma once

#include <optional>
#include <string_view>

#include "venn/core/digest.h"
#include "venn/engine/execution/arguments.h"

namespace venn {

// A condition on a string or its digest, such as "IFEQ value".
struct Comparison {
  // Consumes one if it comes next.
  static std::optional<Comparison> accept(Arguments& args) {
    if (args.accept("ifeq")) return Comparison{true, false, args.next()};
    if (args.accept("ifne")) return Comparison{false, false, args.next()};
    if (args.accept("ifdeq")) return Comparison{true, true, args.next()};
    if (args.accept("ifdne")) return Comparison{false, true, args.next()};
    return {};
  }

  bool is_like(const Comparison& other) const {
    return wants_equal == other.wants_equal && is_by_digest == other.is_by_digest;
  }

  // A missing string equals nothing.
  bool holds_for(std::optional<std::string_view> text) const {
    if (!text) return !wants_equal;
    if (is_by_digest && operand.size() != kDigestSize)
      throw CommandError("ERR must be exactly 16 hexadecimal characters");
    return (is_by_digest ? is_word(operand, digest_of(*text)) : operand == *text) == wants_equal;
  }

  bool wants_equal;
  bool is_by_digest;
  std::string_view operand;
};

}  // namespace venn
