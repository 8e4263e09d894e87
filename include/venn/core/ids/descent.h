#pragma once

#include <span>

#include "venn/core/ids/id_block.h"

namespace venn {

// The greatest of a block's ids that are not above `last`, as many as fit in `room`. They ascend.
Ids greatest_ids(const IdBlock& block, uint64_t last, std::span<uint64_t> room);

}  // namespace venn
