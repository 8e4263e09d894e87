#include "venn/core/set/column/pair_list.h"

#include <algorithm>
#include <vector>

namespace venn {
namespace {

void record_pairs(Value& value, size_t size) {
  store(value.data(), static_cast<uint16_t>(std::min<size_t>(size, UINT16_MAX)));
}

// Nothing unless the bytes begin with a whole counted string, in its shortest form.
std::optional<std::string_view> take_checked_counted(std::string_view& bytes) {
  if (bytes.empty()) return {};
  const size_t header = load<uint8_t>(bytes.data()) < kLongCount ? 1 : 5;
  if (bytes.size() < header) return {};
  const std::string_view text = read_counted(bytes.data());
  if (counted_size(text) != header + text.size() || counted_size(text) > bytes.size()) return {};
  bytes.remove_prefix(counted_size(text));
  return text;
}

}  // namespace

bool PairList::is_valid(std::string_view payload) {
  if (payload.size() < kStart) return false;
  std::vector<std::string_view> members;
  for (std::string_view rest = payload.substr(kStart); !rest.empty();) {
    const auto member = take_checked_counted(rest);
    if (!member || !take_checked_counted(rest)) return false;
    members.push_back(*member);
  }
  std::ranges::sort(members);
  return load<uint16_t>(payload.data()) == std::min<size_t>(members.size(), UINT16_MAX) &&
         std::ranges::adjacent_find(members) == members.end();
}

void PairList::insert(Value::Ptr& value, size_t offset, std::string_view member,
                      std::string_view cell) {
  const size_t size = PairList(*value).size();
  const size_t bytes = counted_size(member) + counted_size(cell);
  char* const room = value->payload().empty() ? Value::splice(value, 0, 0, kStart + bytes) + kStart
                                              : Value::splice(value, offset, 0, bytes);
  write_counted(write_counted(room, member), cell);
  record_pairs(*value, size + 1);
}

void PairList::replace_cell(Value::Ptr& value, const Pair& pair, std::string_view cell) {
  const size_t old = counted_size(pair.cell);
  write_counted(Value::splice(value, pair.end - old, old, counted_size(cell)), cell);
}

void PairList::erase(Value::Ptr& value, size_t offset, size_t end, size_t count) {
  record_pairs(*value, PairList(*value).size() - count);
  Value::splice(value, offset, end - offset, 0);
}

size_t PairList::count_by_walking() const {
  size_t counted = 0;
  for_each([&](const Pair&) { ++counted; });
  return counted;
}

}  // namespace venn
