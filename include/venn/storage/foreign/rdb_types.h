#pragma once

#include <bitset>
#include <string_view>

#include "venn/core/slots.h"
#include "venn/storage/rdb/decoder.h"

namespace venn::rdb {

// The stored form of a type that Venn lacks: enough to name it and to find its end.
struct ForeignForm {
  std::string_view name;  // as TYPE gives it
  void (*skip)(Decoder&);
};

// Null if the number is unknown.
const ForeignForm* foreign_form(uint8_t number, Dialect dialect);

// A module's id and its tagged fields: the form of its values, and of its own data.
void skip_module_record(Decoder& decoder);

// Valkey's record of slots that were still arriving from another shard. It precedes their keys.
inline constexpr uint8_t kValkeySlotImport = 243;
// Reads what follows that byte, and adds the slots.
void read_slot_import(Decoder& decoder, std::bitset<kHashSlots>& slots);

}  // namespace venn::rdb
