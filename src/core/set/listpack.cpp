#include "venn/core/set/listpack.h"

#include <algorithm>

namespace venn {
namespace {

constexpr size_t kSaturated = 255;

void record_size(Value& value, size_t size) {
  *value.data() = static_cast<char>(std::min(size, kSaturated));
}

}  // namespace

Value::Ptr Listpack::make(std::string_view label, size_t size, std::string_view counted) {
  Value::Ptr value = Value::allocate(label, Encoding::kListpack, 1 + counted.size());
  record_size(*value, size);
  copy_bytes(value->data() + 1, counted);
  return value;
}

size_t Listpack::size() const {
  if (has_cells_) return PairList(bytes_).size();
  const size_t recorded = bytes_.empty() ? 0 : load<uint8_t>(bytes_.data());
  if (recorded < kSaturated) return recorded;
  size_t counted = 0;
  for_each([&](std::string_view) { ++counted; });
  return counted;
}

std::string_view Listpack::operator[](size_t index) const {
  size_t offset = start();
  for (; index > 0; --index) next(offset);
  return next(offset);
}

std::optional<size_t> Listpack::find(std::string_view member) const {
  for (size_t offset = start(); offset < bytes_.size();) {
    const size_t start = offset;
    if (same_bytes(next(offset), member)) return start;
  }
  return {};
}

std::optional<size_t> Listpack::index_of(std::string_view member) const {
  for (size_t offset = start(), index = 0; offset < bytes_.size(); ++index) {
    if (same_bytes(next(offset), member)) return index;
  }
  return {};
}

void Listpack::append(Value::Ptr& value, std::string_view member) {
  const Listpack list(*value);
  const size_t size = list.size();
  const size_t header = list.bytes_.empty() ? 1 : 0;
  write_counted(Value::splice(value, list.bytes_.size(), 0, header + counted_size(member)) + header,
                member);
  record_size(*value, size + 1);
  if (value->is_timed_listpack()) ListedDeadlines::add_place(value);
}

bool Listpack::erase(Value::Ptr& value, std::string_view member) {
  const Listpack list(*value);
  const auto offset = list.find(member);
  if (!offset) return false;
  const size_t size = list.size();
  if (const auto index = value->is_timed_listpack() ? list.index_of(member) : std::nullopt)
    ListedDeadlines::remove_place(value, *index);
  record_size(*value, size - 1);
  Value::splice(value, *offset, counted_size(member), 0);
  return true;
}

}  // namespace venn
