#include "venn/core/algebra/sink.h"

#include "venn/core/set/set_loader.h"

namespace venn {

void StoringSink::take(Texts members) {
  // Adding to a listpack searches it, which only a short one can afford.
  constexpr size_t kMaxAdded = 24;
  if (members.size() <= kMaxAdded) {
    Set(value_, context_).add_all(members);
    return;
  }
  SetLoader loader(context_);
  loader.start(value_->label(), members.size());
  for (const std::string_view member : members) loader.add(member);
  loader.complete();
  value_ = loader.finish();
}

void StoringSink::take(const IdBlock& ids) {
  if (value_->encoding() == Encoding::kIntset &&
      context_.limits.fits_intset(count() + ids.size())) {
    Intset::append(value_, ids);
  } else {
    table().ids().append(ids);
  }
}

void StoringSink::take(const StringBlock& strings) {
  table().strings().numbers().append(strings.numbers);
}

Hashtable& StoringSink::table() {
  if (value_->encoding() != Encoding::kHashtable) {
    auto grown = std::make_unique<Hashtable>(context_.dictionary);
    if (count() != 0) insert_all(*grown, SetView(value_.get()));
    value_ = Value::make(value_->label(), std::move(grown));
  }
  return value_->table();
}

Value::Ptr StoringSink::finish() {
  Set(value_, context_).compact();
  return std::move(value_);
}

}  // namespace venn
