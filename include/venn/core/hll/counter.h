#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include "venn/core/hll/registers.h"
#include "venn/core/set/value.h"

// A HyperLogLog counter is a string in Redis's format: "HYLL", 0 for dense or 1 for sparse, three
// zeros, the cached count (its top bit marks it stale), then the registers.
namespace venn::hll {

class NotACounter : public std::runtime_error {
 public:
  NotACounter() : std::runtime_error("WRONGTYPE Key is not a valid HyperLogLog string value.") {}
};

// Throws NotACounter. The other functions take only bytes that have passed, and may throw Corrupt.
void check(std::string_view bytes);

bool is_dense(std::string_view bytes);
std::optional<uint64_t> cached_count(std::string_view bytes);
void merge(std::string_view bytes, Registers& registers);

// Changes a string value that holds a counter.
class Counter {
 public:
  // An empty value becomes an empty counter.
  Counter(Value::Ptr& value, size_t sparse_max_bytes);

  bool is_new() const { return is_new_; }
  // True if a register rose.
  bool raise(Observation observation);
  void raise_all(Registers registers);
  void make_dense();
  void cache_count(uint64_t count);

 private:
  void mark_stale();

  Value::Ptr& value_;
  size_t sparse_max_bytes_;
  bool is_new_;
};

}  // namespace venn::hll
