#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace venn::access {

// Distinct texts, each with a value, that can be listed in the order of their coming.
template <typename Value>
class Listing {
 public:
  struct Item {
    std::string text;
    Value value;
  };

  size_t size() const { return entries_.size(); }
  bool contains(std::string_view text) const { return entries_.contains(text); }
  template <typename Test>
  bool any_of(const Test& test) const {
    return std::ranges::any_of(
        entries_, [&](const auto& entry) { return test(entry.first, entry.second.value); });
  }
  std::vector<Item> in_order() const {
    std::map<size_t, Item> by_arrival;
    for (const auto& [text, entry] : entries_) by_arrival[entry.arrival] = {text, entry.value};
    std::vector<Item> items;
    items.reserve(size());
    for (auto& [arrival, item] : by_arrival) items.push_back(std::move(item));
    return items;
  }

  // A text that is there already keeps its place.
  Value& add(std::string_view text) {
    return entries_.try_emplace(std::string(text), Entry{arrivals_++, {}}).first->second.value;
  }
  bool erase(const std::string& text) { return entries_.erase(text) != 0; }
  void erase_starting_with(std::string_view prefix) {
    auto entry = entries_.lower_bound(prefix);
    while (entry != entries_.end() && entry->first.starts_with(prefix))
      entry = entries_.erase(entry);
  }
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    size_t arrival;
    Value value;
  };

  std::map<std::string, Entry, std::less<>> entries_;
  size_t arrivals_ = 0;
};

}  // namespace venn::access
