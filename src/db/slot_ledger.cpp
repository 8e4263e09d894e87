#include "venn/db/slot_ledger.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/core/text.h"

namespace venn {

std::optional<SlotRuns> SlotRuns::decode(std::string_view text) {
  SlotRuns found;
  // Runs ascend, which bounds the work.
  for (size_t next = 0; !text.empty(); next = found.runs_.back().range.last + size_t{1}) {
    std::string_view line = take_until(text, '\n');
    if (std::ranges::count(line, ',') < 4) return {};
    const auto first = parse_slot(take_until(line, ','));
    const auto last = parse_slot(take_until(line, ','));
    if (!first || !last || *first < next || *last < *first) return {};
    SlotRecord record;
    for (std::string* name : {&record.owner, &record.leaving_for, &record.arriving_from}) {
      *name = take_until(line, ',');
      if (!name->empty() && !is_shard_name(*name)) return {};
    }
    record.epoch = line.empty() ? 0 : parse_integer(line).value_or(-1);
    if (record.epoch < 0 || record.epoch > INT64_MAX / 2) return {};
    found.runs_.push_back({{*first, *last}, std::move(record)});
  }
  return found;
}

std::string SlotRuns::encode() const {
  std::string text;
  for (const auto& [range, record] : runs_) {
    text += fmt::format("{},{},{},{},{}", range.first, range.last, record.owner, record.leaving_for,
                        record.arriving_from);
    text += record.epoch == 0 ? "\n" : fmt::format(",{}\n", record.epoch);
  }
  return text;
}

void SlotRuns::append(HashSlot slot, const SlotRecord& record) {
  if (runs_.empty() || runs_.back().range.last + 1 != slot || runs_.back().record != record)
    runs_.push_back({{slot, slot}, record});
  runs_.back().range.last = slot;
}

void SlotLedger::put(HashSlot slot, const SlotRecord& record) {
  SlotRecord& kept = records_[slot];
  if (record.epoch < kept.epoch) return;
  kept = record;
  ++version_;
}

std::string SlotLedger::encode() const {
  SlotRuns runs;
  for (const auto& [slot, record] : records_) runs.append(slot, record);
  return runs.encode();
}

bool SlotLedger::decode(std::string_view text) {
  const auto runs = SlotRuns::decode(text);
  if (!runs) return false;
  for (const auto& [range, record] : *runs) {
    for (HashSlot slot = range.first; slot <= range.last; ++slot) put(slot, record);
  }
  return true;
}

}  // namespace venn
