#pragma once

#include <list>
#include <set>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/db/key_table.h"
#include "venn/platform/environment.h"

namespace venn {

// Frees large values a little at a time, so that deleting stalls no one. Garbage cannot pile up:
// while any waits the heap may grow by a small budget, and whoever grows it further frees as much.
class Reclaimer {
 public:
  Reclaimer(MemoryMeter& meter, Dictionary& dictionary) : meter_(meter), dictionary_(dictionary) {}

  void discard(Value::Ptr value);
  void discard(KeyTable table);
  // For a value that must outlast the current command.
  void discard_later(Value::Ptr value) { values_.push_back(std::move(value)); }

  // The dictionary's sweep counts as one, unless it is short enough to wait for the next tick.
  size_t pending() const {
    return values_.size() + tables_.size() + (dictionary_.is_sweep_behind() ? 1 : 0);
  }
  // False when there was nothing to free.
  bool step();
  // These two go around each step of a command. The first's result is for the second.
  size_t begin_step() {
    members_freed_at_once_ = 0;
    return pending() == 0 ? SIZE_MAX : meter_.allocated();
  }
  void end_step(size_t heap_before) {
    if (heap_before != SIZE_MAX) [[unlikely]]
      pay_for_growth(heap_before);
  }

  // The heap that is the paused jobs' though others' writes allocated it: copies of the pieces that
  // snapshots share, and notes of what has changed. It lasts as long as the snapshots of that time.
  size_t retained() const { return snapshots_.empty() ? 0 : growth_ - *snapshots_.begin(); }
  void note_retained(size_t bytes) { growth_ += bytes; }
  using SnapshotMark = std::multiset<size_t>::iterator;
  SnapshotMark add_snapshot() { return snapshots_.insert(growth_); }
  void remove_snapshot(SnapshotMark mark) { snapshots_.erase(mark); }

 private:
  static constexpr size_t kBudget = size_t{1} << 20;

  void pay_for_growth(size_t heap_before);

  MemoryMeter& meter_;
  Dictionary& dictionary_;
  std::vector<Value::Ptr> values_;
  std::list<KeyTable> tables_;
  size_t budget_ = kBudget;
  size_t members_freed_at_once_ = 0;
  std::multiset<size_t> snapshots_;  // the growth before each
  size_t growth_ = 0;
};

// Owns a value that a job is building, or whatever is building one and has `release` to give it up.
// It may be large by the time that the job is dropped.
template <typename Builder = Value::Ptr>
struct Draft {
  template <typename... Arguments>
  explicit Draft(Reclaimer& owner, Arguments&&... arguments)
      : reclaimer(owner), value(std::forward<Arguments>(arguments)...) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if constexpr (std::is_same_v<Builder, Value::Ptr>) {
      reclaimer.discard(std::move(value));
    } else {
      reclaimer.discard(value.release());
    }
  }
  SetView view() const { return SetView(value.get()); }

  Reclaimer& reclaimer;
  Builder value;
};

}  // namespace venn
