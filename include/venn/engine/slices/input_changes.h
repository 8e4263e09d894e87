#pragma once

#include <deque>
#include <string>
#include <unordered_set>
#include <vector>

#include "venn/db/database_handle.h"
#include "venn/db/text_map.h"
#include "venn/engine/execution/memory_budget.h"

namespace venn {

// What others do to a writing job's inputs while it is paused. Changed members are noted, for the
// job to decide again. Any other change voids its work, and so do more notes than it is worth
// keeping: `most`, or any many while memory is short.
class InputChanges final : ChangeFeed::Listener {
 public:
  InputChanges(DatabaseHandle database, Texts keys, const MemoryBudget& budget, size_t most,
               bool& is_void);

  bool empty() const { return members_.empty(); }
  // The oldest notes. A member may be noted more than once.
  std::vector<std::string> take(size_t most);
  // How many have been noted since this was last asked.
  size_t count_arrivals() { return std::exchange(arrivals_, 0); }

 private:
  void on_change(const Change& change) override;

  const Database& database_;
  std::unordered_set<std::string_view, TextHash> keys_;
  const MemoryBudget& budget_;
  size_t most_;
  bool& is_void_;
  std::deque<std::string> members_;
  size_t arrivals_ = 0;
};

}  // namespace venn
