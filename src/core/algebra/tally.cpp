#include "venn/core/algebra/tally.h"

namespace venn {

bool Tally::step() {
  if (opened_ < sets_.size()) {
    open_some();
    if (opened_ < sets_.size()) return true;
    begin(IdKind::kInteger);
  }
  if (batch_ && batch_->step()) return true;
  batch_.reset();
  if (kind_ == IdKind::kString) return false;
  begin(IdKind::kString);
  return batch_ && batch_->step();
}

void Tally::begin(IdKind kind) {
  kind_ = kind;
  const bool are_integers = kind == IdKind::kInteger;
  const std::vector<SetView>& sets = are_integers ? with_integers_ : with_strings_;
  if (!sets.empty() && (are_integers ? route_.wants_ids() : route_.wants_strings()))
    batch_.emplace(sets, kind);
}

void Tally::open_some() {
  constexpr size_t kStepWork = 1024;
  for (size_t work = 0; work < kStepWork && opened_ < sets_.size(); work += 4) {
    SetView& set = sets_[opened_++];
    if (set.empty()) continue;
    if (set.has(Encoding::kListpack)) {
      auto table = std::make_unique<Hashtable>(dictionary_);
      insert_all(*table, set);
      work += table->size();
      set = tables_.keep(Value::make("", std::move(table)));
    }
    const Hashtable* table = set.has(Encoding::kHashtable) ? &set.value()->table() : nullptr;
    if (table == nullptr || table->ids().size() != 0) with_integers_.push_back(set);
    if (table != nullptr && table->strings().size() != 0) with_strings_.push_back(set);
  }
}

}  // namespace venn
