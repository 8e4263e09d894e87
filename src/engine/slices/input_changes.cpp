#include "venn/engine/slices/input_changes.h"

#include <algorithm>
#include <iterator>

namespace venn {

InputChanges::InputChanges(SharedState& shared, const Database& database, Texts keys, bool& is_void)
    : Listener(shared.feed),
      database_(database),
      keys_(keys.begin(), keys.end(), keys.size(), TextHash{&shared.environment.hasher}),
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
  if (change.members.empty()) {
    is_void_ = true;
    return;
  }
  members_.insert(members_.end(), change.members.begin(), change.members.end());
  arrivals_ += change.members.size();
}

}  // namespace venn
