#include "venn/commands/string_edits.h"

#include "venn/commands/session.h"

namespace venn {

void check_string_size(const Call& call, uint64_t size) {
  const int64_t limit =
      call.session.applies_effects() ? int64_t{Value::kMaxPayload} : call.config.proto_max_bulk_len;
  if (std::cmp_greater(size, limit)) throw CommandError(errors::kStringTooLong);
}

}  // namespace venn
