#pragma once

#include <optional>
#include <string_view>

#include "venn/core/set/set_loader.h"
#include "venn/storage/rdb/column_reader.h"
#include "venn/storage/rdb/decoder.h"

namespace venn::rdb {

// Nothing if Venn lacks the type.
std::optional<Type> native_type(uint8_t number, Dialect dialect = Dialect::kRedis);

// Builds values from their RDB forms. A label must last until its value is built, and so
// must not be a view into the decoder.
class ValueReader {
 public:
  ValueReader(Decoder& decoder, const SetContext& context)
      : decoder_(decoder), context_(context), loader_(context), columns_(decoder, context) {}

  Value::Ptr read(Type type, std::string_view label);
  void skip(Type type);

  // `read` in parts: `start`, `step` until it returns false, and `finish`.
  void start(Type type, std::string_view label);
  bool step();
  // Before the steps are done, the result is null or fit only to be freed.
  Value::Ptr finish();

 private:
  void read_blob(Type type);
  void read_some_members();
  void read_some_with_deadlines();

  Decoder& decoder_;
  SetContext context_;
  SetLoader loader_;
  ColumnReader columns_;
  uint64_t unread_members_ = 0;
  Value::Ptr built_;  // a value that does not go through the loader
};

}  // namespace venn::rdb
