#pragma once

#include <list>
#include <vector>

#include "venn/db/key_table.h"

namespace venn {

// Frees large values and flushed tables a little at a time, so that deleting stalls no one.
class Reclaimer {
 public:
  // A small value is freed at once.
  void discard(Value::Ptr value);
  void discard(KeyTable table);

  size_t pending() const { return sets_.size() + tables_.size(); }
  // False when there was nothing to free.
  bool step();

 private:
  std::vector<Value::Ptr> sets_;
  std::list<KeyTable> tables_;
};

}  // namespace venn
