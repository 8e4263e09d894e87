#include "venn/db/reclaimer.h"

#include "venn/core/set/value_types.h"

namespace venn {

// Small ones are freed at once, while they are in the cache, but only so many in one step.
void Reclaimer::discard(Value::Ptr value) {
  constexpr size_t kSmall = 1024;
  if (!value || !value->has_pieces()) return;
  const size_t size = size_of(*value);
  if (size > kSmall || members_freed_at_once_ > 16 * kSmall) {
    discard_later(std::move(value));
  } else {
    members_freed_at_once_ += size;
  }
}

void Reclaimer::discard(KeyTable table) {
  if (table.size() != 0) tables_.push_back(std::move(table));
}

bool Reclaimer::step() {
  members_freed_at_once_ = 0;
  if (!values_.empty()) {
    if (!values_.back()->dismantle_some()) values_.pop_back();
    if (values_.empty()) values_.shrink_to_fit();
  } else if (!tables_.empty()) {
    const auto receive = [this](Value::Ptr value) { discard(std::move(value)); };
    if (!tables_.back().dismantle_some(receive)) tables_.pop_back();
  } else if (!dictionary_.sweep_some()) {
    return false;
  }
  if (pending() == 0) budget_ = kBudget;
  return true;
}

void Reclaimer::pay_for_growth(size_t heap_before) {
  const size_t limit = heap_before + budget_;
  while (meter_.allocated() > limit) {
    if (!step()) return;
  }
  budget_ = std::min(limit - meter_.allocated(), kBudget);
}

}  // namespace venn
