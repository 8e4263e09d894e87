#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "venn/core/slots.h"

namespace venn {

// What has been decided about one slot. Shards are known by name, and an empty name is none.
struct SlotRecord {
  std::string owner;
  std::string leaving_for;
  std::string arriving_from;

  bool operator==(const SlotRecord&) const = default;
};

// The slots that have been moved since they were configured, or are moving. This is data: it is
// saved, logged and replicated with the keys, so it always agrees with them. No flush touches it.
class SlotLedger {
 public:
  const std::map<HashSlot, SlotRecord>& records() const { return records_; }
  // Rises with each change.
  uint64_t version() const { return version_; }

  void put(HashSlot slot, SlotRecord record) {
    records_[slot] = std::move(record);
    ++version_;
  }
  void adopt(SlotLedger& loaded) {
    records_ = std::move(loaded.records_);
    ++version_;
  }

  // A line for each run of slots with the same record: "first,last,owner,leaving,arriving".
  std::string encode() const;
  // Adds such lines. False if they are malformed.
  bool decode(std::string_view text);

 private:
  std::map<HashSlot, SlotRecord> records_;
  uint64_t version_ = 0;
};

}  // namespace venn
