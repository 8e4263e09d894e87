#pragma once

#include <cstddef>

// What an operator runs before trusting a machine. Each prints its findings, and is true if all
// is well.
namespace venn {

bool test_memory(size_t megabytes);
bool check_system();

}  // namespace venn
