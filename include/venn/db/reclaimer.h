#pragma once

#include <list>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "venn/db/key_table.h"

namespace venn {

// Decides when a value is freed: not while a job has it pinned, and a little at a time if it is
// large, so that deleting stalls no one.
class Reclaimer {
 public:
  void discard(Value::Ptr value);
  void discard(KeyTable table);
  // For a hashtable that must outlast the current command.
  void discard_later(Value::Ptr value);

  // A pinned value stays where it is, unchanged: the database writes to a clone in its place.
  void pin(const Value& value) { ++pins_[&value].count; }
  void unpin(const Value& value);
  bool has_pins() const { return !pins_.empty(); }
  bool is_pinned(const Value& value) const { return has_pins() && pins_.contains(&value); }
  // A job may be reading the value, which must then stay as it is. A clone takes its place.
  void leave_pinned(Value::Ptr& value) {
    if (is_pinned(*value)) [[unlikely]]
      discard_cloned(std::exchange(value, value->clone(value->label())));
  }

  // Jobs keep old versions alive, whose memory is not the data's. It is no more than this.
  size_t retained() const;
  bool has_old_versions() const { return !old_since_.empty(); }
  // A write has made the heap grow, perhaps by copying a piece of an old version.
  void note_growth(size_t bytes) { growth_ += bytes; }

  size_t pending() const { return sets_.size() + tables_.size(); }
  // False when there was nothing to free.
  bool step();
  // Small tables are freed at once, but only so many of their members between two calls of this.
  void renew_allowance() { members_freed_at_once_ = 0; }

 private:
  struct Pin {
    size_t count = 0;
    Value::Ptr discarded;
    size_t bytes = 0;
    size_t since = 0;  // the growth before it was discarded
  };

  // For a pinned value, whose pieces may live on in a clone.
  void discard_cloned(Value::Ptr value);

  std::unordered_map<const Value*, Pin> pins_;
  std::multiset<size_t> old_since_;
  size_t old_bytes_ = 0;
  size_t growth_ = 0;
  std::vector<Value::Ptr> sets_;
  std::list<KeyTable> tables_;
  size_t members_freed_at_once_ = 0;  // since `renew_allowance`
};

// A value that a job is building, which may be large by the time that the job is dropped.
class Draft {
 public:
  Draft(Reclaimer& reclaimer, Value::Ptr initial)
      : value(std::move(initial)), reclaimer_(reclaimer) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (value) reclaimer_.discard(std::move(value));
  }

  SetView view() const { return SetView(value.get()); }

  Value::Ptr value;

 private:
  Reclaimer& reclaimer_;
};

}  // namespace venn
