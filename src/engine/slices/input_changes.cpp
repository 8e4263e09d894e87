#include "venn/engine/slices/input_changes.h"

#include <algorithm>
#include <iterator>

namespace venn {

InputChanges::InputChanges(DatabaseHandle database, Texts keys, const MemoryBudget& budget,
                           size_t most, bool& is_void)
    : Listener(database.shared().feed),
      database_(database.stored()),
      keys_(keys.begin(), keys.end(), keys.size(), TextHash{&database.shared().environment.hasher}),
      budget_(budget),
      most_(most),
      is_void_(is_void) {
  listen(kEveryChange & ~unsigned{kEmptied | kDeadlineChanged});
}

std::vector<std::string> InputChanges::take(size_t most) {
  const auto end = members_.begin() + static_cast<ptrdiff_t>(std::min(most, members_.size()));
  std::vector<std::string> taken(std::move_iterator(members_.begin()), std::move_iterator(end));
  members_.erase(members_.begin(), end);
  return taken;
}

void InputChanges::on_change(const Change& change) {
  if (&change.database != &database_ || is_void_) return;
  if (change.event != kAboutToFlush && !keys_.contains(change.key)) return;
  constexpr size_t kFew = 1024;
  const size_t notes = members_.size() + change.members.size();
  is_void_ = change.members.empty() || notes > most_ || (notes > kFew && budget_.is_crowded());
  if (is_void_) return;
  members_.insert(members_.end(), change.members.begin(), change.members.end());
  arrivals_ += change.members.size();
}

}  // namespace venn
