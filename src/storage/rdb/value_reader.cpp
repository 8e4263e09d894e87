#include "venn/storage/rdb/value_reader.h"

#include <algorithm>
#include <utility>

#include "venn/storage/rdb/blobs.h"

namespace venn::rdb {

std::optional<Type> native_type(uint8_t number) {
  for (const Type type : {Type::kString, Type::kSet, Type::kIntset, Type::kListpackSet}) {
    if (number == static_cast<uint8_t>(type)) return type;
  }
  return {};
}

Value::Ptr ValueReader::read(Type type, std::string_view label) {
  start(type, label);
  while (step()) {
  }
  return finish();
}

void ValueReader::skip(Type type) {
  for (uint64_t left = type == Type::kSet ? decoder_.length() : 1; left > 0; --left)
    decoder_.string();
}

void ValueReader::start(Type type, std::string_view label) {
  if (type == Type::kString) {
    string_ = Value::make(label, Encoding::kString, decoder_.string());
    return;
  }
  unread_members_ = type == Type::kSet ? decoder_.length() : 0;
  // A damaged count must not size anything: each member takes at least a byte.
  loader_.start(label, std::min(unread_members_, decoder_.bytes().remaining()));
  if (type != Type::kSet) read_blob(type);
}

bool ValueReader::step() {
  if (string_) return false;
  if (unread_members_ > 0) {
    read_some_members();
    return true;
  }
  if (loader_.step()) return true;
  if (loader_.has_repeats()) decoder_.bytes().fail("a set holds a member twice");
  return false;
}

Value::Ptr ValueReader::finish() { return string_ ? std::move(string_) : loader_.finish(); }

void ValueReader::read_blob(Type type) {
  const auto visit = [this](std::string_view member) { loader_.add(member); };
  if (type == Type::kIntset) {
    if (!visit_intset_blob(decoder_.string(), visit)) decoder_.bytes().fail("an intset is invalid");
  } else if (!visit_listpack_blob(decoder_.string(), visit)) {
    decoder_.bytes().fail("a listpack is invalid");
  }
}

void ValueReader::read_some_members() {
  constexpr size_t kBytesInAStep = size_t{64} << 10;
  constexpr size_t kBytesForAMember = 32;  // what its handling costs, beside its length
  for (size_t work = 0; unread_members_ > 0 && work < kBytesInAStep; --unread_members_) {
    work += kBytesForAMember;
    decoder_.number_or_string([&](int64_t number) { loader_.add(number); },
                              [&](std::string_view text) {
                                loader_.add(text);
                                work += text.size();
                              });
  }
}

}  // namespace venn::rdb
