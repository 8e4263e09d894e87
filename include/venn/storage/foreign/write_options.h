#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "venn/core/text.h"

// Reads as much of a write's arguments as decides what the write did. A write that is malformed
// yields nothing here, and fails when it runs.
namespace venn {

// The options of SET and MSETEX.
struct SetOptionWords {
  explicit SetOptionWords(Texts options);

  bool is_understood = true;
  bool needs_key = false;       // XX
  bool keeps_deadline = false;  // KEEPTTL
  std::string_view comparison;  // IFEQ, or one of its family
  Texts expiry;                 // a form such as PXAT, and its number
};

// The key after the last STORE of SORT.
std::optional<std::string_view> stored_key(Texts request);

// The number after COPY's DB.
std::optional<int64_t> copy_database(Texts request);

// The deadline that a command of EXPIRE's family gives its key.
std::optional<int64_t> expire_deadline(Texts request, int64_t now);
// Nothing also for a key that is restored to last for ever.
std::optional<int64_t> restore_deadline(Texts request, int64_t now);

// These two read a payload of DUMP's. One that is too short has version 0.
uint16_t payload_version(std::string_view payload);
bool has_foreign_type(std::string_view payload);

}  // namespace venn
