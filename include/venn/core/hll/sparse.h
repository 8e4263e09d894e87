#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/hll/registers.h"
#include "venn/core/set/value.h"

// The sparse form is runs that total kRegisterCount: 00nnnnnn is n+1 zeros, 01nnnnnn nnnnnnnn is
// n+1 zeros, and 1vvvvvnn is n+1 registers of value v+1. These functions throw Corrupt.
namespace venn::hll {

inline constexpr std::string_view kEmptySparse = "\x7f\xff";

enum class SparseUpdate : uint8_t { kUnchanged, kRaised, kNeedsDense };

// Yields the very bytes that Redis would. `max_bytes` includes the header.
SparseUpdate raise_sparse(Value::Ptr& counter, Observation observation, size_t max_bytes);
void merge_sparse(std::string_view runs, Registers& registers);

}  // namespace venn::hll
