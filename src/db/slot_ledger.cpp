#include "venn/db/slot_ledger.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace

std::string SlotLedger::encode() const {
  const auto ends_run = [](const auto& entry, const auto& next) {
    return next.first != entry.first + 1 || next.second != entry.second;
  };
  std::string text;
  for (auto first = records_.begin(); first != records_.end();) {
    auto last = std::adjacent_find(first, records_.end(), ends_run);
    if (last == records_.end()) --last;
    const SlotRecord& record = first->second;
    text += fmt::format("{},{},{},{},{}\n", first->first, last->first, record.owner,
                        record.leaving_for, record.arriving_from);
    first = std::next(last);
  }
  return text;
}

bool SlotLedger::decode(std::string_view text) {
  // Runs ascend, which bounds the work.
  for (size_t next = 0; !text.empty();) {
    std::string_view line = take_until(text, '\n');
    if (std::ranges::count(line, ',') != 4) return false;
    const auto first = parse_slot(take_until(line, ','));
    const auto last = parse_slot(take_until(line, ','));
    if (!first || !last || *first < next || *last < *first) return false;
    SlotRecord record;
    for (std::string* name : {&record.owner, &record.leaving_for, &record.arriving_from}) {
      *name = take_until(line, ',');
      if (!name->empty() && !is_shard_name(*name)) return false;
    }
    for (next = *first; next <= *last; ++next) put(static_cast<HashSlot>(next), record);
  }
  return true;
}

}  // namespace venn
