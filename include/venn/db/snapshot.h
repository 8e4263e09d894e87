#pragma once

#include "venn/db/database_handle.h"

namespace venn {

// What a paused job reads: the values of its keys as they were at its moment. It owns them, so
// nothing that anyone else does can change, move or free them.
//
// It takes the very values that the job has looked up, and leaves the database clones of them,
// which share their pieces and take constant time.
class Snapshot {
 public:
  // Nobody else may have run since the job looked its keys up.
  Snapshot(DatabaseHandle database, const Keys& keys)
      : reclaimer_(database.shared().reclaimer), mark_(reclaimer_.add_snapshot()) {
    for (const std::string_view key : keys) {
      if (Value::Ptr value = database.detach(key)) values_.push_back(std::move(value));
    }
  }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() {
    reclaimer_.remove_snapshot(mark_);
    for (Value::Ptr& value : values_) reclaimer_.discard(std::move(value));
  }

  size_t count_members() const {
    size_t count = 0;
    for (const Value::Ptr& value : values_) count += size_of(*value);
    return count;
  }

 private:
  Reclaimer& reclaimer_;
  Reclaimer::SnapshotMark mark_;
  std::vector<Value::Ptr> values_;
};

}  // namespace venn
