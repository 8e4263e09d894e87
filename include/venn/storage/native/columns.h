#pragma once

#include <functional>

#include "venn/core/set/set.h"
#include "venn/core/steps.h"
#include "venn/storage/native/id_tables.h"

// A value with scores, fields' values or deadlines is stored as its differences from an earlier one
// with which it shares pieces, its *base*. The reader edits a clone of that, and so shares again.
namespace venn::native {

// Calls `enter` for the shared pieces of a value's columns: see CountedTree::visit_pieces.
void visit_shared_pieces(const Value& value,
                         const std::function<bool(const void* piece, const void* parent)>& enter);

// Writes the members that have gone, those that are new or have another cell, and the deadlines
// that differ. A set with no base leaves its members to its tables.
Steps write_differences(rdb::Encoder& out, const Value& value, const Value* base);
Steps apply_differences(rdb::Decoder& in, const StoredStrings& strings, const SetContext& context,
                        Value::Ptr& value);

}  // namespace venn::native
