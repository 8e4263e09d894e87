#include "venn/commands/strings/string_edits.h"

#include "venn/engine/execution/call.h"

namespace venn {

void check_string_size(const Call& call, uint64_t size) {
  const int64_t limit =
      call.caller.applies_effects() ? int64_t{Value::kMaxPayload} : call.config.proto_max_bulk_len;
  if (std::cmp_greater(size, limit)) throw CommandError(errors::kStringTooLong);
  call.check_room_for(size);
}

size_t to_bit_offset(const Call& call, std::string_view text, unsigned unit) {
  const int64_t bytes =
      call.caller.applies_effects() ? int64_t{Value::kMaxPayload} : call.config.proto_max_bulk_len;
  const int64_t units = to_integer(text, kBadBitOffset);
  if (units < 0 || units > ((bytes * 8) - 1) / unit) throw CommandError(kBadBitOffset);
  return static_cast<size_t>(units) * unit;
}

}  // namespace venn
