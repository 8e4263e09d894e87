#include "venn/core/algebra/tally.h"

namespace venn {

bool Tally::step() {
  if (stage_ == Stage::kOpening) {
    open_some();
    if (opened_ < sets_.size()) return true;
    if (route_.wants_ids() && !with_ids_.empty()) ids_.emplace(with_ids_);
    stage_ = Stage::kIds;
  }
  if (stage_ == Stage::kIds) {
    if (ids_ && ids_->step()) return true;
    ids_.reset();
    if (route_.wants_strings() && !with_strings_.empty()) strings_.emplace(with_strings_);
    stage_ = Stage::kStrings;
  }
  if (strings_ && !strings_->step()) strings_.reset();
  return strings_.has_value();
}

void Tally::open_some() {
  constexpr size_t kStepWork = 1024;
  for (size_t work = 0; work < kStepWork && opened_ < sets_.size(); work += 4) {
    SetView& set = sets_[opened_++];
    if (set.empty()) continue;
    if (set.has(Encoding::kListpack)) {
      auto table = std::make_unique<Hashtable>(hasher_);
      insert_all(*table, set);
      work += table->size();
      set = tables_.keep(Value::make("", std::move(table)));
    }
    const Hashtable* table = set.has(Encoding::kHashtable) ? &set.value()->table() : nullptr;
    if (table == nullptr || table->ids().size() != 0) with_ids_.push_back(set);
    if (table != nullptr && table->strings().size() != 0)
      with_strings_.push_back(&table->strings());
  }
}

}  // namespace venn
