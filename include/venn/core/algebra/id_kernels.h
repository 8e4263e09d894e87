#pragma once

#include <optional>
#include <span>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/window.h"

namespace venn {

// Algebra on the integer halves of tables, with the same contract as StringKernels.
// Windows are whole chunks, and a window in which a table is read as a bitmap is that one chunk.
struct IdKernels {
  using Table = IdTable;
  using Block = IdBlock;
  using Scratch = Buffer<uint64_t>;

  static const Table& half_of(const Hashtable& table) { return table.ids(); }

  static std::optional<Window> next_window(std::span<const Table* const> tables, uint64_t position,
                                           size_t share);
  static Block read(const Table& table, Window window, Scratch& scratch);
  static Block filter(Operator op, Block candidates, const Table& table, Window window,
                      Scratch& scratch);
  static Block combine(Operator op, Block left, Block right, Window window, Scratch& scratch);
};

}  // namespace venn
