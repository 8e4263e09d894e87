#include "venn/db/deadlines.h"

namespace venn {

void Deadlines::set(const Hashed& key, int64_t deadline) {
  deadline = std::max<int64_t>(deadline, 0);
  if (Value* entry = KeyTable::value_at(table_.slot(key))) {
    total_ -= static_cast<Uint128>(time_in(*entry));
    store(entry->data(), deadline);
  } else {
    const auto bytes = std::bit_cast<std::array<char, sizeof(deadline)>>(deadline);
    table_.insert(key.hash, Value::make(key.text, Encoding::kString, {bytes.data(), bytes.size()}));
  }
  total_ += static_cast<Uint128>(deadline);
  earliest_ = std::min(earliest_, deadline);
  earliest_this_round_ = std::min(earliest_this_round_, deadline);
}

void Deadlines::erase(const Hashed& key) {
  total_ -= static_cast<Uint128>(time_in(*table_.take(key)));
}

KeyTable Deadlines::clear() {
  total_ = 0;
  return std::move(table_);
}

void Deadlines::swap(Deadlines& other) noexcept {
  table_.swap(other.table_);
  std::swap(total_, other.total_);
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
