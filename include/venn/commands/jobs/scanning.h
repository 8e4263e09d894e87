#pragma once

#include "venn/engine/execution/call.h"

// Jobs that list what matches a glob pattern.
namespace venn::jobs {

bool matches(std::string_view pattern, std::string_view text);
// Puts what a scan's reply begins with before the `count` elements that have been written.
void finish_scan(Call& call, uint64_t cursor, size_t count);

Job scan_set(Call& call, SetView set, uint64_t cursor, size_t count, std::string_view pattern);
Job list_keys(Call& call, std::string_view pattern);
Job pick_key(Call& call);
// Uniform among the keys that the caller may see. It takes one pass over the keys at most.
Job pick_visible_key(Call& call);

}  // namespace venn::jobs
