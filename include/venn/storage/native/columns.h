#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/core/steps.h"
#include "venn/storage/native/id_tables.h"

// A value with scores, fields' values or deadlines is stored as its differences from an earlier one
// with which it shares pieces, its *base*. The reader edits a clone of that, and so shares again.
namespace venn::native {

// Remembers which value had each shared piece of a column. The values must outlast it.
class Bases {
 public:
  struct Choice {
    const Value* base = nullptr;
    uint64_t number = 0;  // the base's, from 1
    bool may_be_a_base = false;
  };

  Choice choose_for(const Value& value);

 private:
  std::vector<const Value*> values_;
  std::unordered_map<const void*, uint64_t> holders_;
};

// Writes the members that have gone, those that are new or have another cell, and the deadlines
// that differ. A set with no base leaves its members to its tables.
Steps write_differences(rdb::Encoder& out, const Value& value, const Value* base);
Steps apply_differences(rdb::Decoder& in, const StoredStrings& strings, const SetContext& context,
                        Value::Ptr& value);

}  // namespace venn::native
