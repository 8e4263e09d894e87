#pragma once

#include <string>

#include "venn/core/text.h"

namespace venn {

class Engine;

// Collects the effects of one command or transaction, then hands them, as one unit, to the
// append-only log and to the replicas.
class Journal {
 public:
  explicit Journal(Engine& engine) : engine_(engine) {}

  bool is_wanted() const;
  void record(size_t database, Texts effect);
  // For what replicas should run too, but is not data.
  void announce(Texts command);
  void commit() {
    if (count_ > 0 || !announcements_.empty()) hand_over();
  }

 private:
  void select(size_t database);
  void hand_over();

  Engine& engine_;
  std::string effects_;
  std::string announcements_;
  size_t count_ = 0;
  size_t first_database_ = 0;
  size_t database_ = 0;
};

}  // namespace venn
