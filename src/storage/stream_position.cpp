#include "venn/storage/stream_position.h"

#include <fmt/format.h>

#include "venn/core/text.h"

namespace venn {

std::string StreamPosition::encode() const { return fmt::format("{}:{}:{}", id, offset, database); }

std::optional<StreamPosition> StreamPosition::decode(std::string_view text) {
  const std::string_view id = take_until(text, ':');
  const int64_t offset = parse_integer(take_until(text, ':')).value_or(-1);
  const int64_t database = parse_integer(text).value_or(-1);
  if (!is_id(id) || offset < 0 || offset > INT64_MAX / 2 || database < 0) return {};
  return StreamPosition{std::string(id), offset, static_cast<size_t>(database)};
}

}  // namespace venn
