#pragma once

#include <map>

#include "core/set/mirrored_set.h"

namespace venn::test {

// Some tables over a dictionary of their own, each beside the strings and numbers that it should
// hold. The functions return the name of a property that is broken, if one is.
class MirroredTables {
 public:
  static constexpr size_t kTables = 4;

  MirroredTables() {
    while (tables_.size() < kTables) tables_.push_back({StringTable(dictionary), {}});
  }

  std::string_view add(size_t index, const Names& members) {
    auto& [table, model] = tables_[index];
    members.size() == 1 ? void(table.insert(dictionary.hashed(members[0])))
                        : table.insert_all(views_of(members));
    for (const std::string& member : members) {
      const auto number = table.find(dictionary.hashed(member));
      if (!number) return "an added string is found";
      if (model.emplace(member, *number).first->second != *number) return "a number never moves";
    }
    return table.size() == model.size() ? "" : "size after adding";
  }

  std::string_view remove(size_t index, const Names& members) {
    auto& [table, model] = tables_[index];
    for (const std::string& member : members) {
      const auto number = table.find(dictionary.hashed(member));
      if (number.has_value() != (model.erase(member) == 1)) return "only members are found";
      if (number) table.numbers().erase(*number);
    }
    return table.size() == model.size() ? "" : "size after removing";
  }

  // As a paused job's snapshot would.
  void copy(size_t from, size_t to) { tables_[to] = Mirrored(tables_[from]); }
  void clear(size_t index) { tables_[index] = {StringTable(dictionary), {}}; }

  std::string_view sweep_and_check() {
    sweep(dictionary);
    std::set<std::string_view> all;
    TextBuffer buffer;
    for (const auto& [table, model] : tables_) {
      for (const auto& [member, number] : model) {
        if (table.find(dictionary.hashed(member)) != number) return "a string keeps its number";
        if (dictionary.text(number, buffer) != member) return "a number keeps its text";
        all.insert(member);
      }
    }
    if (dictionary.size() != all.size()) return "just the strings that are held remain";
    return !all.empty() || dictionary.memory_usage() == 0 ? ""
                                                          : "an empty dictionary takes nothing";
  }

  Dictionary dictionary{fixed_hasher()};

 private:
  struct Mirrored {
    StringTable table;
    std::map<std::string, uint32_t> model;
  };

  std::vector<Mirrored> tables_;
};

}  // namespace venn::test
