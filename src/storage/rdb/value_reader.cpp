#include "venn/storage/rdb/value_reader.h"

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
  if (type == Type::kString) return Value::make(label, Encoding::kString, decoder_.string());
  set_ = Set::make_empty(label);
  read_members(type);
  add_queued();
  Set(set_, context_).compact();
  return std::move(set_);
}

void ValueReader::skip(Type type) {
  for (uint64_t left = type == Type::kSet ? decoder_.length() : 1; left > 0; --left)
    decoder_.string();
}

void ValueReader::read_members(Type type) {
  const auto visit = [this](std::string_view member) { queue(member); };
  if (type == Type::kSet) {
    for (uint64_t left = decoder_.length(); left > 0; --left) queue(decoder_.string());
  } else if (type == Type::kIntset) {
    if (!visit_intset_blob(decoder_.string(), visit)) decoder_.bytes().fail("an intset is invalid");
  } else if (!visit_listpack_blob(decoder_.string(), visit)) {
    decoder_.bytes().fail("a listpack is invalid");
  }
}

void ValueReader::queue(std::string_view member) {
  if (queued_count_ == queued_.size() || member.size() > texts_.size() - texts_size_) {
    add_queued();
    if (member.size() > texts_.size()) {
      add({&member, 1});
      return;
    }
  }
  char* copy = texts_.data() + texts_size_;
  copy_bytes(copy, member);
  texts_size_ += member.size();
  queued_[queued_count_++] = {copy, member.size()};
}

void ValueReader::add_queued() {
  texts_size_ = 0;
  add(Texts(queued_).first(std::exchange(queued_count_, 0)));
}

void ValueReader::add(Texts members) {
  if (Set(set_, context_).add_all(members) != members.size())
    decoder_.bytes().fail("a set holds a member twice");
}

}  // namespace venn::rdb
