#pragma once

#include <array>
#include <optional>
#include <string>

#include "venn/core/set/set.h"
#include "venn/storage/rdb/decoder.h"

namespace venn::rdb {

// Nothing if Venn lacks the type.
std::optional<Type> native_type(uint8_t number);

// Builds strings and sets from their RDB forms.
class ValueReader {
 public:
  ValueReader(Decoder& decoder, const SetContext& context) : decoder_(decoder), context_(context) {}

  // The label must not be a view into the decoder.
  Value::Ptr read(Type type, std::string_view label);
  void skip(Type type);

 private:
  void read_members(Type type);
  void queue(std::string_view member);
  void add_queued();
  void add(Texts members);

  Decoder& decoder_;
  SetContext context_;
  Value::Ptr set_;
  // Members are added in batches, so that their cache misses overlap.
  std::array<std::string_view, 256> queued_;
  size_t queued_count_ = 0;
  std::array<char, 16384> texts_;
  size_t texts_size_ = 0;
};

}  // namespace venn::rdb
