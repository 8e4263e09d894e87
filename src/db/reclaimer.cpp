#include "venn/db/reclaimer.h"

namespace venn {

void Reclaimer::discard(Value::Ptr value) {
  constexpr size_t kSmall = 1024;
  constexpr size_t kAllowance = 16 * kSmall;
  if (is_pinned(*value)) {
    const Pin& pin = pins_.at(value.get());
    discard_cloned(std::move(value));
    note_growth(pin.bytes);
  } else if (value->encoding() == Encoding::kHashtable) {
    const size_t size = SetView(value.get()).size();
    if (size > kSmall || members_freed_at_once_ > kAllowance) {
      sets_.push_back(std::move(value));
    } else {
      members_freed_at_once_ += size;
    }
  }
}

void Reclaimer::discard_later(Value::Ptr value) {
  is_pinned(*value) ? discard(std::move(value)) : sets_.push_back(std::move(value));
}

void Reclaimer::discard_cloned(Value::Ptr value) {
  Pin& pin = pins_.at(value.get());
  pin.bytes = value->memory_usage();
  pin.since = growth_;
  pin.discarded = std::move(value);
  old_bytes_ += pin.bytes;
  old_since_.insert(pin.since);
}

size_t Reclaimer::retained() const {
  return has_old_versions() ? std::min(old_bytes_, growth_ - *old_since_.begin()) : 0;
}

void Reclaimer::discard(KeyTable table) {
  if (table.size() != 0) tables_.push_back(std::move(table));
}

void Reclaimer::unpin(const Value& value) {
  const auto found = pins_.find(&value);
  if (--found->second.count > 0) return;
  Pin pin = std::move(found->second);
  pins_.erase(found);
  if (!pin.discarded) return;
  old_bytes_ -= pin.bytes;
  old_since_.erase(old_since_.find(pin.since));
  discard(std::move(pin.discarded));
}

bool Reclaimer::step() {
  renew_allowance();
  if (!sets_.empty()) {
    if (!sets_.back()->dismantle_some()) sets_.pop_back();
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
