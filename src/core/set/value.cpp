#include "venn/core/set/value.h"

#include <new>

#include "venn/core/memory.h"
#include "venn/core/set/member_deadlines.h"

namespace venn {

void Value::Destroy::operator()(Value* value) const {
  if (value->has_member_deadlines())
    std::default_delete<MemberDeadlines>()(&value->member_deadlines());
  if (value->encoding() == Encoding::kHashtable) std::default_delete<Hashtable>()(&value->table());
  deallocate(value);
}

Value::Ptr Value::allocate(std::string_view label, Encoding encoding, size_t size) {
  void* block = reallocate(nullptr, sizeof(Value) + counted_size(label) + size);
  write_counted(static_cast<char*>(block) + sizeof(Value), label);
  return Ptr(new (block) Value(encoding, size));
}

Value::Ptr Value::make(std::string_view label, Encoding encoding, std::string_view payload) {
  Ptr value = allocate(label, encoding, payload.size());
  copy_bytes(value->data(), payload);
  return value;
}

Value::Ptr Value::make(std::string_view label, std::unique_ptr<Hashtable> table) {
  const auto pointer = std::bit_cast<std::array<char, sizeof(void*)>>(table.release());
  return make(label, Encoding::kHashtable, {pointer.data(), pointer.size()});
}

Value::Ptr Value::clone(std::string_view label) const {
  Ptr copy = encoding() == Encoding::kHashtable ? make(label, std::make_unique<Hashtable>(table()))
                                                : make(label, encoding(), payload());
  if (has_member_deadlines())
    set_member_deadlines(copy, std::make_unique<MemberDeadlines>(member_deadlines()));
  copy->expires_ = expires_;
  copy->stamp_ = stamp_;
  return copy;
}

void Value::resize(Ptr& value, size_t size) {
  void* moved = reallocate(value.get(), sizeof(Value) + counted_size(value->label()) + size);
  static_cast<void>(value.release());
  value.reset(static_cast<Value*>(moved));
  value->size_ = static_cast<uint32_t>(size);
}

void Value::relabel(Ptr& value, std::string_view label) {
  // In place, since a copy of a large string would cost a page fault for every page.
  const size_t size = value->size_;
  const size_t old_room = counted_size(value->label());
  const size_t new_room = counted_size(label);
  if (new_room > old_room) resize(value, size + (new_room - old_room));
  char* const start = reinterpret_cast<char*>(value.get() + 1);
  std::memmove(start + new_room, start + old_room, size);
  write_counted(start, label);
  resize(value, size);
}

char* Value::splice(Ptr& value, size_t offset, size_t removed, size_t added) {
  const size_t tail = value->size_ - offset - removed;
  if (added > removed) resize(value, offset + added + tail);
  std::memmove(value->data() + offset + added, value->data() + offset + removed, tail);
  if (added < removed) resize(value, offset + added + tail);
  return value->data() + offset;
}

void Value::replace(Ptr& value, Ptr replacement) {
  replacement->expires_ = value->expires_;
  replacement->stamp_ = value->stamp_;
  value = std::move(replacement);
}

size_t Value::memory_usage() const {
  size_t bytes = allocated_size(this);
  if (encoding() == Encoding::kHashtable) bytes += table().memory_usage();
  if (has_member_deadlines()) bytes += member_deadlines().memory_usage();
  return bytes;
}

bool Value::dismantle_some() {
  if (has_member_deadlines() && member_deadlines().dismantle_some()) return true;
  return table().dismantle_some();
}

void Value::set_member_deadlines(Ptr& value, std::unique_ptr<MemberDeadlines> deadlines) {
  if (value->has_member_deadlines())
    std::default_delete<MemberDeadlines>()(&value->member_deadlines());
  resize(value, (deadlines ? 2U : 1U) * sizeof(void*));
  if (deadlines) store<void*>(value->data() + sizeof(void*), deadlines.release());
}

}  // namespace venn
