#include "venn/core/set/column/pair_list.h"

#include <algorithm>
#include <vector>

namespace venn {
namespace {

void record_pairs(Value& value, size_t size) { store(value.data(), static_cast<uint16_t>(size)); }

}  // namespace

bool PairList::has_repeats() const {
  std::vector<std::string_view> members;
  members.reserve(size());
  for_each([&](const Pair& pair) { members.push_back(pair.member); });
  std::ranges::sort(members);
  return std::ranges::adjacent_find(members) != members.end();
}

void PairList::insert(Value::Ptr& value, size_t offset, std::string_view member,
                      std::string_view cell) {
  const size_t size = PairList(*value).size();
  const size_t bytes = counted_size(member) + counted_size(cell);
  char* const room = value->payload().empty() ? Value::splice(value, 0, 0, kStart + bytes) + kStart
                                              : Value::splice(value, offset, 0, bytes);
  write_counted(write_counted(room, member), cell);
  record_pairs(*value, size + 1);
  if (value->is_timed_listpack()) ListedDeadlines::add_place(value);
}

void PairList::replace_cell(Value::Ptr& value, const Pair& pair, std::string_view cell) {
  const size_t old = counted_size(pair.cell);
  write_counted(Value::splice(value, pair.end - old, old, counted_size(cell)), cell);
}

void PairList::erase(Value::Ptr& value, size_t offset, size_t end, size_t count) {
  record_pairs(*value, PairList(value->payload()).size() - count);
  Value::splice(value, offset, end - offset, 0);
}

}  // namespace venn
