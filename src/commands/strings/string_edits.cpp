#include "venn/commands/strings/string_edits.h"

#include "venn/engine/execution/call.h"

namespace venn {

void check_string_size(const Call& call, uint64_t size) {
  const int64_t limit =
      call.caller.applies_effects() ? int64_t{Value::kMaxPayload} : call.config.proto_max_bulk_len;
  if (std::cmp_greater(size, limit)) throw CommandError(errors::kStringTooLong);
}

}  // namespace venn
