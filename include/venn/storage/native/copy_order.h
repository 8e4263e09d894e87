#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "venn/core/set/value.h"

namespace venn::native {

// Which earlier value one is stored as the differences from.
struct Descent {
  const Value* base = nullptr;
  uint64_t base_number = 0;  // from 1, among those that are bases
  bool is_a_base = false;
};

// Orders the values that share pieces of their columns so that, wherever they came from copying and
// editing, all that each shares with earlier ones is in one of them. So no piece is stored twice.
// This is Tarjan and Yannakakis's maximum cardinality search: next comes the value with the most
// pieces that have come, and its base is the one that brought the last of those.
class CopyOrder {
 public:
  struct Copy {
    const Value* value;
    size_t database;
    Descent descent = {};
  };

  // False, and it is left out, if it shares nothing.
  bool add(const Value& value, size_t database);
  std::vector<Copy> take();

 private:
  struct Piece {
    std::vector<const Piece*> parents;
    std::vector<size_t> holders;  // the values that reach it through no other shared piece
    bool has_come = false;
  };

  struct Candidate {
    Copy copy;
    size_t pieces_come = 0;
    size_t last_bringer = SIZE_MAX;  // its place in the order
    bool has_come = false;
  };

  void credit(const Piece& piece, size_t bringer, std::vector<size_t>& credited);

  std::unordered_map<const void*, Piece> pieces_;
  std::vector<Candidate> candidates_;
};

}  // namespace venn::native
