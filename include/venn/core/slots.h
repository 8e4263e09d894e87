#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Redis Cluster's division of keys, which clients compute too.
namespace venn {

using HashSlot = uint16_t;
inline constexpr size_t kHashSlots = 16384;

// Both ends are part of it.
struct SlotRange {
  HashSlot first;
  HashSlot last;

  bool operator==(const SlotRange&) const = default;
};

// The text between the first { and the next }, unless that is empty. Otherwise the whole key.
std::string_view hash_tag(std::string_view key);
HashSlot slot_of(std::string_view key);
std::optional<HashSlot> parse_slot(std::string_view text);
// "5-9", or "5" for one slot.
std::string to_string(SlotRange range);

// Neither can break out of a line of CLUSTER NODES, a redirection or a stored record.
bool is_shard_name(std::string_view text);
bool is_host(std::string_view text);

}  // namespace venn
