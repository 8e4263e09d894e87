#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "support/test_server.h"

namespace venn::test::simulation {

using Members = std::set<std::string>;
using MemberTimes = std::map<std::string, int64_t>;
// A database and a name.
using Key = std::pair<size_t, std::string>;

inline Members combine(char op, const Members& left, const Members& right) {
  Members result;
  const auto out = std::inserter(result, result.end());
  if (op == '&') std::ranges::set_intersection(left, right, out);
  if (op == '|') std::ranges::set_union(left, right, out);
  if (op == '-') std::ranges::set_difference(left, right, out);
  if (op == '^') std::ranges::set_symmetric_difference(left, right, out);
  return result;
}

// Replies are compared in a short form, in which the order of a list of members does not count.
inline std::string brief(size_t count) { return ':' + std::to_string(count); }

template <typename Texts>
std::string brief_list(const Texts& texts) {
  size_t sum = 0;
  for (const std::string& text : texts) sum += std::hash<std::string>()(text);
  return std::to_string(texts.size()) + " members, hash " + std::to_string(sum);
}

inline std::string brief(const Answer& answer) {
  if (answer.type == '-') return "error";
  if (answer.type != '*' || !answer.is_sized) return answer.show();
  std::vector<std::string> texts;
  texts.reserve(answer.items.size());
  for (const Answer& item : answer.items)
    texts.push_back(item.type == '$' ? item.text : brief(item));
  if (answer.items.empty() || answer.items[0].type == '$') return brief_list(texts);
  std::string joined;
  for (const std::string& text : texts) joined += text + ';';
  return joined;
}

// What a server that ran one command at a time would hold.
class Model {
 public:
  struct Entry {
    Members members;
    Deadline deadline;
    MemberTimes member_deadlines = {};

    int64_t deadline_of(const std::string& member) const {
      const auto found = member_deadlines.find(member);
      return found == member_deadlines.end() ? kForever : found->second;
    }
  };

  const std::map<Key, Entry>& entries() const { return entries_; }
  bool has(const Key& key) const { return entries_.contains(key); }
  const Entry& at(const Key& key) const { return has(key) ? entries_.at(key) : missing_; }
  const Members& operator[](const Key& key) const { return at(key).members; }

  Members names_in(size_t database) const {
    Members names;
    for (const auto& [key, entry] : entries_) {
      if (key.first == database) names.insert(key.second);
    }
    return names;
  }

  // An entry without members deletes. Returns how many it has.
  size_t put(const Key& key, Entry entry) {
    const size_t size = entry.members.size();
    std::erase_if(entry.member_deadlines, [&](const auto& timed) {
      return timed.second == kForever || !entry.members.contains(timed.first);
    });
    if (size > 0) {
      entries_[key] = std::move(entry);
      on_change(key);
    } else if (entries_.erase(key) > 0) {
      on_change(key);
    }
    return size;
  }
  void erase(const Key& key) { put(key, {}); }
  void erase_if(const std::function<bool(const Key&, const Entry&)>& goes) {
    std::vector<Key> going;
    for (const auto& [key, entry] : entries_) {
      if (goes(key, entry)) going.push_back(key);
    }
    for (const Key& key : going) erase(key);
  }

  void expire_members(const std::function<bool(const Key&)>& is_held) {
    std::map<Key, Members> due;
    for (const auto& [key, entry] : entries_) {
      for (const auto& [member, deadline] : entry.member_deadlines) {
        if (deadline <= now && !is_held(key)) due[key].insert(member);
      }
    }
    for (const auto& [key, members] : due) {
      Entry left = at(key);
      for (const std::string& member : members) left.members.erase(member);
      put(key, std::move(left));
    }
  }

  int64_t now = 0;  // for the step that is being run
  std::function<void(const Key&)> on_change = [](const Key&) {};

 private:
  std::map<Key, Entry> entries_;
  Entry missing_;
};

}  // namespace venn::test::simulation
