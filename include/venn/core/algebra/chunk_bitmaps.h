#pragma once

#include <vector>

#include "venn/core/algebra/window.h"
#include "venn/core/ids/id_reader.h"

namespace venn {

// Unites many sets that lie within a few neighbouring chunks. A bitmap for each of those stays in
// cache, so each set is read straight through, where a sweep would come back to it for each chunk.
class ChunkBitmaps {
 public:
  // `extent` covers all of the sets, which have `total` ids.
  static bool are_worthwhile(size_t sets, size_t total, Window extent);

  ChunkBitmaps(std::vector<IdReader> sets, Window extent);

  // False once it has put the union in the table, which must be empty.
  bool step(IdTable& result);

 private:
  size_t add_piece(IdReader& set);
  void store(IdTable& result);

  std::vector<IdReader> unread_;
  uint64_t start_;
  std::vector<uint64_t> words_;
};

}  // namespace venn
