#pragma once

#include "venn/db/database.h"
#include "venn/engine/slices/slice_timer.h"

namespace venn {

// A lookup clears a set of its due members however many they are. Doing so beforehand, in slices,
// keeps a crowd of them from stalling other clients. False if the slice ended first.
bool clear_due_members(Database& database, Texts keys, const SliceTimer& timer);

}  // namespace venn
