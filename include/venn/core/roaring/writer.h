#pragma once

#include <deque>
#include <string>
#include <vector>

#include "venn/core/ids/id_reader.h"
#include "venn/core/roaring/format.h"

namespace venn::roaring {

// Writes a table as a payload, a few kilobytes in each step, with each container at its smallest.
class Writer {
 public:
  // Throws an Error if a member does not fit the width.
  Writer(IdTable table, Width width);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // False once the payload is complete.
  bool step();
  // The payload, in order. Pieces spare a large one from being copied as it grows.
  std::deque<std::string>& pieces() { return pieces_; }

 private:
  struct Description {
    uint16_t key;
    uint16_t size_less_one;
    uint32_t offset;  // among the bucket's containers
    bool is_runs;
  };

  bool has_more();
  size_t write_container(const Container& container, Arena& arena);
  std::string bucket_header() const;
  void close_bucket();
  void append(std::string_view bytes);

  IdTable table_;
  Width width_;
  IdReader reader_;
  bool is_negative_ = false;

  uint64_t buckets_ = 0;
  uint32_t high_ = 0;
  // A bucket's containers wait here until its header is known.
  std::vector<Description> descriptions_;
  std::vector<std::string> bodies_{1};
  size_t body_size_ = 0;

  std::deque<std::string> pieces_{1};
};

}  // namespace venn::roaring
