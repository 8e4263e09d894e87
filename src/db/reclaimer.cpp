#include "venn/db/reclaimer.h"

namespace venn {

void Reclaimer::discard(Value::Ptr value) {
  constexpr size_t kSmall = 1024;
  constexpr size_t kAllowance = 16 * kSmall;
  if (is_pinned(*value)) {
    Pin& pin = pins_.at(value.get());
    pin.discarded = std::move(value);
  } else if (value->encoding() == Encoding::kHashtable) {
    const size_t size = SetView(value.get()).size();
    if (size > kSmall || members_freed_at_once_ > kAllowance) {
      sets_.push_back(std::move(value));
    } else {
      members_freed_at_once_ += size;
    }
  }
}

void Reclaimer::discard(KeyTable table) {
  if (table.size() != 0) tables_.push_back(std::move(table));
}

void Reclaimer::unpin(const Value& value) {
  const auto found = pins_.find(&value);
  if (--found->second.count > 0) return;
  Value::Ptr discarded = std::move(found->second.discarded);
  pins_.erase(found);
  if (discarded) discard(std::move(discarded));
}

bool Reclaimer::step() {
  renew_allowance();
  if (!sets_.empty()) {
    if (!sets_.back()->table().dismantle_some()) sets_.pop_back();
    if (sets_.empty()) sets_.shrink_to_fit();
  } else if (!tables_.empty()) {
    const auto receive = [this](Value::Ptr value) { discard(std::move(value)); };
    if (!tables_.back().dismantle_some(receive)) tables_.pop_back();
  } else {
    return false;
  }
  return true;
}

}  // namespace venn
