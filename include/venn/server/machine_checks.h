#pragma once

#include <cstddef>

// What an operator runs before trusting a machine. Each prints its findings, and is true if all
// is well.
#include "venn/config/config.h"

namespace venn {

bool test_memory(size_t megabytes);
bool check_system();

// At start: warns of what would make a save's fork fail, and keeps huge pages from making it dear.
void prepare_for_forks(const Config& config, Log& log);

}  // namespace venn
