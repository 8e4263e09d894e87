#pragma once

#include <optional>
#include <string_view>

#include "venn/core/floats.h"
#include "venn/engine/execution/call.h"

namespace venn {

inline double to_score(std::string_view text,
                       std::string_view error = "ERR value is not a valid float") {
  const std::optional<double> score = parse_double(text);
  if (!score) throw CommandError(error);
  return *score;
}

inline void write_score(Reply& reply, std::optional<double> score) {
  score ? reply.real(*score) : reply.null();
}

}  // namespace venn
