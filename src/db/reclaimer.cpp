#include "venn/db/reclaimer.h"

#include "venn/core/set/hashtable.h"

namespace venn {

void Reclaimer::discard(Value::Ptr value) {
  constexpr size_t kSmall = 1024;
  if (value->encoding() == Encoding::kHashtable && value->table().size() > kSmall)
    sets_.push_back(std::move(value));
}

void Reclaimer::discard(KeyTable table) {
  if (table.size() != 0) tables_.push_back(std::move(table));
}

bool Reclaimer::step() {
  if (!sets_.empty()) {
    if (!sets_.back()->table().dismantle_some()) sets_.pop_back();
  } else if (!tables_.empty()) {
    // A thousand small hashtables are too much for one step.
    const auto receive = [this](Value::Ptr value) {
      if (value->encoding() == Encoding::kHashtable) sets_.push_back(std::move(value));
    };
    if (!tables_.back().dismantle_some(receive)) tables_.pop_back();
  } else {
    return false;
  }
  return true;
}

}  // namespace venn
