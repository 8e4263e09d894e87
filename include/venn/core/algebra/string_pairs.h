#pragma once

#include "venn/core/algebra/operator.h"
#include "venn/core/strings/string_table.h"

// A block of strings against a table or another block. Each writes ascending members to `out` and
// returns their end.
namespace venn {

// The candidates that are in the table, or else those that are not. The first looks each one up by
// its whole hash. The second is for many candidates to a segment, and mostly needs only their tags.
Stored* filter_scattered(StringBlock& candidates, const StringTable& table, bool keeps_present,
                         Stored* out);
Stored* filter_by_segments(StringBlock candidates, const StringTable& table, bool keeps_present,
                           Stored* out);

// Neither block may be empty.
Stored* merge_strings(Operator op, const StringBlock& left, const StringBlock& right, Stored* out);

}  // namespace venn
