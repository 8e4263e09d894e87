#pragma once

#include "venn/core/roaring/format.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// Replaces the key with the payload's set, unless that takes more than `room` bytes.
Job import_roaring(Call& call, std::string_view key, std::string_view payload, roaring::Width width,
                   size_t room);

Job export_roaring(Call& call, SetView set, roaring::Width width);

}  // namespace venn::jobs
