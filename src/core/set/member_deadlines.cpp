#include "venn/core/set/member_deadlines.h"

#include <optional>

namespace venn {
namespace {

uint32_t prefix_of(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

// A string of the table with this prefix, other than `known`. The table must have some string.
std::optional<std::string_view> find_by_prefix(const StringTable& strings, uint32_t prefix,
                                               std::optional<std::string_view> known = {}) {
  const uint64_t first_hash = uint64_t{prefix} << 32;
  const StringSegment& segment = strings.segment(first_hash);
  const StringSegment::Index& index = segment.index();
  // Only in a table of many millions does a prefix span several tags.
  for (uint16_t tag = segment.tag(first_hash);; ++tag) {
    for (size_t at = index.lower_bound(tag); StringSegment::Index::has_tag(index[at], tag); ++at) {
      const std::string_view text = segment.text(index[at]);
      if (text != known && prefix_of(strings.hasher()(text)) == prefix) return text;
    }
    if (tag == segment.tag(first_hash | UINT32_MAX)) return {};
  }
}

}  // namespace

size_t MemberDeadlines::memory_usage() const {
  return allocated_size(this) + by_id_.memory_usage() + by_prefix_.memory_usage() +
         by_text_.memory_usage();
}

int64_t MemberDeadlines::of(const Probe& member) const {
  if (member.is_id) return by_id_.find(member.hashed.hash);
  const int64_t deadline = by_prefix_.find(prefix_of(member.hashed.hash));
  if (deadline != kForever || by_text_.size() == 0) return deadline;
  return by_text_.find(std::string(member.hashed.text));
}

bool MemberDeadlines::set(const Hashtable& table, const Probe& member, int64_t deadline) {
  if (deadline == kForever) return clear(member);
  if (member.is_id) return by_id_.assign(member.hashed.hash, deadline) != deadline;
  const auto [hash, text] = member.hashed;
  const uint32_t prefix = prefix_of(hash);
  if (find_by_prefix(table.strings(), prefix, text))
    return by_text_.assign(std::string(text), deadline) != deadline;
  int64_t old = by_prefix_.assign(prefix, deadline);
  // It may have shared its prefix with a member that has gone.
  if (old == kForever && by_text_.size() != 0) old = by_text_.erase(std::string(text));
  return old != deadline;
}

bool MemberDeadlines::clear(const Probe& member) {
  if (member.is_id) return by_id_.erase(member.hashed.hash) != kForever;
  if (by_prefix_.erase(prefix_of(member.hashed.hash)) != kForever) return true;
  return by_text_.size() != 0 && by_text_.erase(std::string(member.hashed.text)) != kForever;
}

void MemberDeadlines::note_added(const Hashtable& table, const Probe& member) {
  if (member.is_id) return;
  const uint32_t prefix = prefix_of(member.hashed.hash);
  const auto namesake = find_by_prefix(table.strings(), prefix, member.hashed.text);
  if (!namesake) return;
  if (const int64_t deadline = by_prefix_.erase(prefix); deadline != kForever)
    by_text_.assign(std::string(*namesake), deadline);
}

std::vector<std::string> MemberDeadlines::take_due(const Hashtable& table, int64_t now,
                                                   size_t most) {
  std::vector<std::string> due = by_text_.take_due(now, most);
  for (const uint64_t id : by_id_.take_due(now, most - due.size()))
    due.emplace_back(Decimal(from_id(id)).text());
  const std::vector<uint32_t> prefixes = by_prefix_.take_due(now, most - due.size());
  due.reserve(due.size() + prefixes.size());
  for (const uint32_t prefix : prefixes) {
    if (const auto text = find_by_prefix(table.strings(), prefix)) due.emplace_back(*text);
  }
  return due;
}

bool MemberDeadlines::dismantle_some() {
  return by_id_.dismantle_some() || by_prefix_.dismantle_some() || by_text_.dismantle_some();
}

}  // namespace venn
