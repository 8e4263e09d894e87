#pragma once

#include <optional>
#include <string_view>

#include "venn/core/ids/id_table.h"
#include "venn/core/roaring/format.h"

namespace venn::roaring {

// Reads a payload into a table, a few kilobytes in each step, and trusts none of it.
class Reader {
 public:
  // The payload must outlive the reader, and the table must be empty.
  Reader(std::string_view payload, Width width, IdTable& table)
      : payload_(payload), width_(width), table_(table) {}

  // False once the table is complete. Throws an Error that names the fault and its offset.
  bool step();

 private:
  [[noreturn]] void fail(std::string_view fault) const;
  const char* take(size_t bytes);
  template <typename T>
  T take_number();

  bool skip_some_padding();
  bool begin_bucket();
  Container read_container(Arena& arena);
  Container read_array(uint64_t start, size_t size, Arena& arena);
  Container read_runs(uint64_t start, Arena& arena);
  bool append_some_of_the_rest(Arena& arena);

  std::string_view payload_;
  Width width_;
  size_t at_ = 0;
  std::optional<uint64_t> buckets_left_;
  bool has_signed_order_ = false;
  bool is_read_ = false;

  // The current bucket.
  std::optional<uint32_t> high_;
  size_t begin_ = 0;
  size_t count_ = 0;
  size_t next_ = 0;
  const char* run_flags_ = nullptr;
  const char* descriptions_ = nullptr;
  const char* offsets_ = nullptr;

  IdTable& table_;
  // Negative members come first in a table. If a payload has them last, the others wait here.
  IdTable rest_;
  uint64_t rest_position_ = 0;
  bool is_negative_ = false;
};

}  // namespace venn::roaring
