#include "venn/core/set/listed_deadlines.h"

#include <algorithm>
#include <cstring>

namespace venn {

int64_t ListedDeadlines::earliest() const {
  int64_t found = kForever;
  for (size_t index = 0; index < size(); ++index) found = std::min(found, (*this)[index]);
  return found;
}

int64_t ListedDeadlines::latest() const {
  int64_t found = 0;
  for (size_t index = 0; index < size(); ++index) found = std::max(found, (*this)[index]);
  return found;
}

size_t ListedDeadlines::count() const {
  size_t found = 0;
  for (size_t index = 0; index < size(); ++index) found += (*this)[index] != kForever ? 1U : 0U;
  return found;
}

bool ListedDeadlines::set(Value::Ptr& value, size_t members, size_t index, int64_t deadline) {
  if (!value->is_timed_listpack()) {
    if (deadline == kForever) return false;
    std::memset(Value::splice(value, value->payload().size(), 0, members * kWidth), 0,
                members * kWidth);
    value->set_timed_listpack(true);
  }
  if (ListedDeadlines(*value)[index] == deadline) return false;
  const int64_t stored = deadline == kForever ? 0 : deadline;
  std::memcpy(value->data() + listing_of(*value).size() + (index * kWidth), &stored, kWidth);
  if (deadline == kForever && ListedDeadlines(*value).earliest() == kForever) drop(value);
  return true;
}

void ListedDeadlines::drop(Value::Ptr& value) {
  Value::resize(value, listing_of(*value).size());
  value->set_timed_listpack(false);
}

void ListedDeadlines::add_place(Value::Ptr& value) {
  std::memset(Value::splice(value, value->payload().size(), 0, kWidth), 0, kWidth);
}

void ListedDeadlines::remove_place(Value::Ptr& value, size_t index) {
  set(value, 0, index, kForever);
  if (value->is_timed_listpack())
    Value::splice(value, listing_of(*value).size() + (index * kWidth), kWidth, 0);
}

}  // namespace venn
