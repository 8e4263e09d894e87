#include "venn/db/deadlines.h"

namespace venn {

void Deadlines::set(const Hashed& key, int64_t deadline, bool is_local) {
  deadline = std::max<int64_t>(deadline, 0);
  Value* entry = KeyTable::value_at(table_.slot(key));
  if (entry != nullptr) {
    forget(*entry);
  } else {
    constexpr std::array<char, sizeof(deadline)> kRoom{};
    Value::Ptr added = Value::make(key.text, Encoding::kString, {kRoom.data(), kRoom.size()});
    entry = added.get();
    table_.insert(key.hash, std::move(added));
  }
  store(entry->data(), deadline);
  entry->set_expires(is_local);
  local_count_ += is_local ? 1U : 0U;
  total_ += static_cast<Uint128>(deadline);
  earliest_ = std::min(earliest_, deadline);
  earliest_this_round_ = std::min(earliest_this_round_, deadline);
}

void Deadlines::erase(const Hashed& key) { forget(*table_.take(key)); }

void Deadlines::forget(const Value& entry) {
  total_ -= static_cast<Uint128>(time_in(entry));
  local_count_ -= is_local(entry) ? 1U : 0U;
}

KeyTable Deadlines::clear() {
  total_ = 0;
  local_count_ = 0;
  return std::move(table_);
}

void Deadlines::swap(Deadlines& other) noexcept {
  table_.swap(other.table_);
  std::swap(total_, other.total_);
  std::swap(local_count_, other.local_count_);
  std::swap(cursor_, other.cursor_);
  std::swap(earliest_, other.earliest_);
  std::swap(earliest_this_round_, other.earliest_this_round_);
}

std::vector<std::string> Deadlines::sweep(int64_t now, size_t count) {
  std::vector<std::string> due;
  cursor_ = table_.scan(cursor_, count, [&](const Value& entry) {
    earliest_this_round_ = std::min(earliest_this_round_, time_in(entry));
    if (time_in(entry) < now) due.emplace_back(entry.label());
  });
  if (cursor_ == 0) earliest_ = std::exchange(earliest_this_round_, INT64_MAX);
  return due;
}

}  // namespace venn
