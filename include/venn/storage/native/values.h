#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/core/steps.h"
#include "venn/storage/native/copy_order.h"
#include "venn/storage/native/id_tables.h"
#include "venn/storage/native/string_pages.h"

// The records of Venn's own snapshot, for the values that RDB would spell out at many times their
// memory. All else is as in RDB. See docs/formats.md.
namespace venn::native {

// The values must last as long as the writer.
class ValueWriter {
 public:
  explicit ValueWriter(rdb::Encoder& out) : out_(out), integers_(out), strings_(out) {}

  // Nothing if RDB's record is as good.
  static std::optional<rdb::Type> type_for(const Value& value);
  // All but the type and the key. The value's strings must have been written.
  Steps write(const Value& value, Descent descent = {});

 private:
  Steps write_tables(const Value& value);
  Steps write_columns(const Value& value, Descent descent);
  void write_shared_string(std::string_view text);

  rdb::Encoder& out_;
  TableWriter integers_;
  TableWriter strings_;
  std::unordered_map<const void*, uint64_t> texts_;
};

class ValueReader {
 public:
  ValueReader(rdb::Decoder& in, const SetContext& context, bool keeps_numbers)
      : in_(in),
        context_(context),
        dictionary_(context.dictionary, keeps_numbers),
        integers_(in),
        strings_(in, dictionary_, context.dictionary.references()) {}

  static bool reads(uint8_t type);
  Steps read_strings() { return dictionary_.read(in_); }
  // Until it has ended, the value is null or fit only to be freed.
  Steps read(rdb::Type type, std::string_view label, Value::Ptr& value);

 private:
  Steps read_set(std::string_view label, Value::Ptr& value);
  Steps read_tables(Hashtable& table);
  Steps read_columns(std::string_view label, Value::Ptr& value);
  Value::Ptr read_shared_string(std::string_view label);

  rdb::Decoder& in_;
  SetContext context_;
  StoredStrings dictionary_;
  TableReader integers_;
  TableReader strings_;
  std::vector<Value::Ptr> texts_;
  std::vector<Value::Ptr> bases_;
};

}  // namespace venn::native
