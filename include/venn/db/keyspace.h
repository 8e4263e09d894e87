#pragma once

#include <deque>

#include "venn/db/database_handle.h"
#include "venn/db/slot_ledger.h"

namespace venn {

// All of a server's data.
class Keyspace {
 public:
  Keyspace(const Environment& environment, const SetLimits& limits, size_t databases)
      : shared_(environment, limits) {
    for (size_t index = 0; index < databases; ++index) databases_.emplace_back(index, shared_);
  }
  Keyspace(const Keyspace&) = delete;
  Keyspace& operator=(const Keyspace&) = delete;

  SharedState& shared() { return shared_; }
  const SharedState& shared() const { return shared_; }

  SlotLedger& slot_ledger() { return slot_ledger_; }
  const SlotLedger& slot_ledger() const { return slot_ledger_; }

  size_t size() const { return databases_.size(); }
  Database& operator[](size_t index) { return databases_[index]; }
  const Database& operator[](size_t index) const { return databases_[index]; }
  auto begin() { return databases_.begin(); }
  auto end() { return databases_.end(); }
  auto begin() const { return databases_.begin(); }
  auto end() const { return databases_.end(); }

  size_t count_expiring_sets() const { return count_with_member_deadlines(ValueType::kSet); }
  size_t count_with_member_deadlines(ValueType type) const {
    size_t count = 0;
    for (const Database& database : databases_) count += database.counts().with_deadlines(type);
    return count;
  }

  void clear() {
    for (Database& database : databases_) database.clear();
  }

  // Replaces all data with that of a keyspace of the same size, which was loaded aside.
  void adopt(Keyspace& loaded) {
    clear();
    for (Database& database : databases_) database.swap_data(loaded[database.index()]);
    slot_ledger_.adopt(loaded.slot_ledger_);
  }

 private:
  SharedState shared_;
  std::deque<Database> databases_;
  SlotLedger slot_ledger_;
};

}  // namespace venn
