#include "venn/core/algebra/sink.h"

namespace venn {

void StoringSink::take(std::string_view member) { Set(value_, context_).add(member); }

void StoringSink::take(const IdBlock& ids) { table().ids().append(ids); }

void StoringSink::take(std::span<const Hashed> strings) {
  if (!strings_) strings_.emplace(table().strings());
  strings_->append(strings);
}

Hashtable& StoringSink::table() {
  if (value_->encoding() != Encoding::kHashtable) {
    value_ = Value::make(value_->label(), std::make_unique<Hashtable>(context_.hasher));
  }
  return value_->table();
}

Value::Ptr StoringSink::finish() {
  if (strings_) strings_->finish();
  Set(value_, context_).compact();
  return std::move(value_);
}

}  // namespace venn
