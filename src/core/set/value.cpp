#include "venn/core/set/value.h"

#include <new>

#include "venn/core/memory.h"
#include "venn/core/set/member_deadlines.h"

namespace venn {

Value::SharedString& Value::shared_string() const {
  return *static_cast<SharedString*>(load<void*>(end_of(label())));
}

std::string_view Value::shared_text() const { return shared_string().original->payload(); }

Value::Ptr Value::point_to(SharedString& text, std::string_view label) const {
  Ptr value = allocate(label, Encoding::kString, sizeof(void*));
  store<void*>(value->data(), &text);
  value->encoding_ = 1;
  value->copy_marks(*this);
  ++text.holders;
  return value;
}

Value::Ptr Value::detach(Ptr& value) {
  constexpr size_t kLongestCopied = 16384;
  if (!value->is_string() || value->size_ <= kLongestCopied)
    return std::exchange(value, value->clone(value->label()));
  auto* const text = new SharedString{std::move(value)};
  const Value& original = *text->original;
  value = original.point_to(*text, original.label());
  return original.point_to(*text, original.label());
}

void Value::unshare(Ptr& value) {
  if (!value->is_shared_string()) return;
  SharedString& text = value->shared_string();
  Ptr own = text.holders == 1 ? std::move(text.original) : text.original->clone(value->label());
  if (own->label() != value->label()) relabel(own, value->label());
  replace(value, std::move(own));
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

Value::Ptr Value::make(std::string_view label, ValueType type, Encoding encoding,
                       std::string_view payload) {
  Ptr value = make(label, encoding, payload);
  value->type_ = static_cast<uint32_t>(type) & 3U;
  return value;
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

Value::Ptr Value::replace(Ptr& value, Ptr replacement) {
  replacement->copy_marks(*value);
  return std::exchange(value, std::move(replacement));
}

void Value::set_member_deadlines(Ptr& value, std::unique_ptr<MemberDeadlines> deadlines) {
  if (value->has_member_deadlines())
    std::default_delete<MemberDeadlines>()(&value->member_deadlines());
  resize(value, (deadlines ? 2U : 1U) * sizeof(void*));
  if (deadlines) store<void*>(value->data() + sizeof(void*), deadlines.release());
}

}  // namespace venn
