#pragma once

#include "venn/core/text.h"
#include "venn/storage/foreign/write_table.h"

namespace venn {

// A replica of Redis's or Valkey's passes over a write that it cannot apply, and still reports its
// link as level. So such a write must never be sent.
Reach reach_of(Texts request);

// Whether Redis 7.0 and later, Valkey and Venn apply this write.
inline bool is_portable(Texts request) { return reach_of(request) == Reach(); }

}  // namespace venn
