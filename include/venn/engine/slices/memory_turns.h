#pragma once

#include "venn/engine/execution/memory_budget.h"
#include "venn/engine/slices/scheduler.h"

namespace venn {

// Counts what paused jobs have allocated and, when that crowds memory, has them run in turn.
class MemoryTurns {
 public:
  struct Account {
    size_t working = 0;
    size_t promised = 0;     // to a paused transaction, which cannot be held up
    bool is_queued = false;  // it was dropped before its first pause, and waits to begin again
  };

  MemoryTurns(MemoryBudget& budget, Scheduler& scheduler)
      : budget_(budget), scheduler_(scheduler) {}

  // A job that has allocated little never waits.
  static bool is_hungry(int64_t allocated) { return allocated > int64_t{256} * 1024; }
  bool take_turn(const Account& account) {
    if (!budget_.is_crowded()) return true;
    if (turn_ == nullptr) turn_ = &account;
    return turn_ == &account;
  }
  void give_up_turn(const Account& account) {
    if (turn_ != &account) return;
    turn_ = nullptr;
    scheduler_.wake_all();
  }

  bool has_promises() const { return promised_ != 0; }
  bool can_promise(size_t bytes) const {
    return budget_.working() + promised_ + bytes <= budget_.allowance() / 2;
  }
  void promise(Account& account, size_t bytes) {
    promised_ += bytes - std::exchange(account.promised, bytes);
  }
  void recount(Account& account, size_t working) {
    budget_.recount_working(account.working, working);
  }

 private:
  MemoryBudget& budget_;
  Scheduler& scheduler_;
  const Account* turn_ = nullptr;
  size_t promised_ = 0;
};

}  // namespace venn
