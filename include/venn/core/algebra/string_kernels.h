#pragma once

#include <optional>
#include <span>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/window.h"

namespace venn {

// Algebra on the string halves of tables.
// Results live in the scratch space that is passed in, or are one of the arguments.
struct StringKernels {
  using Table = StringTable;
  using Block = StringBlock;
  using Scratch = Buffer<Stored>;

  static const Table& half_of(const Hashtable& table) { return table.strings(); }

  // The next window from `position`, holding about `share` members for each table.
  static std::optional<Window> next_window(std::span<const Table* const> tables, uint64_t position,
                                           size_t share);
  // The table must be one that the window was made for.
  static Block read(const Table& table, Window window, Scratch& scratch);
  // Intersection or difference with any table, at a cost that follows the candidates alone.
  static Block filter(Operator op, Block candidates, const Table& table, Window window,
                      Scratch& scratch);
  static Block combine(Operator op, Block left, Block right, Window window, Scratch& scratch);
};

}  // namespace venn
