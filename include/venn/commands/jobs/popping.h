#pragma once

#include "venn/engine/execution/call.h"

namespace venn::jobs {

// Removes up to `wanted` members of the set at the key, drawn uniformly, and replies with them.
Job pop_members(Call& call, std::string_view key, size_t wanted);

}  // namespace venn::jobs
