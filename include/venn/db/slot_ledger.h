#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "venn/core/slots.h"

namespace venn {

// What has been decided about one slot. Shards are known by name, and an empty name is none.
struct SlotRecord {
  std::string owner;
  std::string leaving_for;
  std::string arriving_from;
  // Rises when the old or the new owner hands the slot over. The highest wins a disagreement.
  int64_t epoch = 0;

  bool operator==(const SlotRecord&) const = default;
};

// Neighbouring slots with the same record, in rising order.
class SlotRuns {
 public:
  struct Run {
    SlotRange range;
    SlotRecord record;
  };

  // A line for each run: "first,last,owner,leaving,arriving", and ",epoch" unless that is zero.
  static std::optional<SlotRuns> decode(std::string_view text);
  std::string encode() const;

  void append(HashSlot slot, const SlotRecord& record);
  auto begin() const { return runs_.begin(); }
  auto end() const { return runs_.end(); }

 private:
  std::vector<Run> runs_;
};

// The slots that have been moved since they were configured, or are moving. This is data: it is
// saved, logged and replicated with the keys. No flush touches it.
class SlotLedger {
 public:
  const std::map<HashSlot, SlotRecord>& records() const { return records_; }
  // Rises with each change.
  uint64_t version() const { return version_; }

  // One of an earlier epoch, as from a file that is older than another, changes nothing.
  void put(HashSlot slot, const SlotRecord& record);
  void adopt(SlotLedger& loaded) {
    records_ = std::move(loaded.records_);
    ++version_;
  }

  // As SlotRuns.
  std::string encode() const;
  // Adds such lines. False if they are malformed.
  bool decode(std::string_view text);

 private:
  std::map<HashSlot, SlotRecord> records_;
  uint64_t version_ = 0;
};

}  // namespace venn
