#include "venn/engine/slices/due_members.h"

namespace venn {

bool clear_due_members(Database& database, Texts keys, const SliceTimer& timer) {
  // Members may keep coming due in many small sets, so a request yields only for a crowd in one.
  for (const std::string_view key : keys) {
    while (database.clear_some_due_members(key)) {
      if (timer.check_slice_over()) return false;
    }
  }
  return true;
}

}  // namespace venn
