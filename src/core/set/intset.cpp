#include "venn/core/set/intset.h"

#include <algorithm>
#include <utility>

namespace venn {
namespace {

size_t width_of(int64_t number) {
  if (std::in_range<int16_t>(number)) return 2;
  return std::in_range<int32_t>(number) ? 4 : 8;
}

template <typename Number>
void write_narrowed(const IdBlock& ids, char* out) {
  ids.visit_from(0, [&](uint64_t id) {
    store(std::exchange(out, out + sizeof(Number)), static_cast<Number>(from_id(id)));
    return true;
  });
}

}  // namespace

Value::Ptr Intset::make(std::string_view label, std::span<const int64_t> ascending) {
  if (ascending.empty()) return Value::make(label, Encoding::kIntset);
  const size_t width = std::max(width_of(ascending.front()), width_of(ascending.back()));
  Value::Ptr value = Value::allocate(label, Encoding::kIntset, 1 + (ascending.size() * width));
  char* out = value->data();
  *out++ = static_cast<char>(width);
  for (const int64_t& number : ascending)
    out = copy_bytes(out, {reinterpret_cast<const char*>(&number), width});
  return value;
}

size_t Intset::lower_bound(int64_t number) const {
  size_t first = 0;
  for (size_t count = size(); count > 0; count /= 2) {
    if ((*this)[first + (count / 2)] < number) first += count - (count / 2);
  }
  return first;
}

void Intset::widen(Value::Ptr& value, size_t width) {
  const Intset narrow(*value);
  Value::Ptr wide = Value::make(value->label(), Encoding::kIntset);
  Value::resize(wide, 1 + (narrow.size() * width));
  *wide->data() = static_cast<char>(width);
  for (size_t i = 0; i < narrow.size(); ++i) {
    const int64_t number = narrow[i];
    std::memcpy(wide->data() + 1 + (i * width), &number, width);
  }
  Value::replace(value, std::move(wide));
}

void Intset::append(Value::Ptr& value, const IdBlock& ids) {
  const size_t needed = std::max(width_of(from_id(ids.front())), width_of(from_id(ids.back())));
  if (!value->payload().empty() && needed > Intset(*value).width()) widen(value, needed);
  const size_t width = std::max(needed, Intset(*value).width());
  const size_t end = std::max<size_t>(value->payload().size(), 1);
  Value::resize(value, end + (ids.size() * width));
  *value->data() = static_cast<char>(width);
  char* const out = value->data() + end;
  if (width == 2) write_narrowed<int16_t>(ids, out);
  if (width == 4) write_narrowed<int32_t>(ids, out);
  if (width == 8) write_narrowed<int64_t>(ids, out);
}

bool Intset::insert(Value::Ptr& value, int64_t number) {
  if (width_of(number) > Intset(*value).width()) widen(value, width_of(number));
  const Intset set(*value);
  const size_t index = set.lower_bound(number);
  if (set.holds_at(index, number)) return false;
  const size_t width = set.width();
  std::memcpy(Value::splice(value, 1 + (index * width), 0, width), &number, width);
  return true;
}

bool Intset::erase(Value::Ptr& value, int64_t number) {
  const Intset set(*value);
  const size_t index = set.lower_bound(number);
  if (!set.holds_at(index, number)) return false;
  Value::splice(value, 1 + (index * set.width()), set.width(), 0);
  return true;
}

}  // namespace venn
