#pragma once

#include "venn/engine/execution/call.h"

// Handlers that sorted sets and hashes share. They do what a set's do, with a score or a value
// after each member.
namespace venn {

// ZRANDMEMBER and HRANDFIELD.
Job draw_with_column(Call& call, ValueType type);
// ZSCAN and HSCAN.
Job scan_with_column(Call& call, ValueType type);

template <ValueType kType>
Job draw_with_column(Call& call) {
  return draw_with_column(call, kType);
}
template <ValueType kType>
Job scan_with_column(Call& call) {
  return scan_with_column(call, kType);
}

}  // namespace venn
