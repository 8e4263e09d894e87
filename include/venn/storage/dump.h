#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "venn/core/set/value_types.h"
#include "venn/core/steps.h"
#include "venn/storage/rdb/encoder.h"
#include "venn/storage/rdb/value_reader.h"

// The payload of DUMP and RESTORE: an RDB value, the format's version and a checksum.
namespace venn {

// Writes a payload in steps of about a tenth of a millisecond. The value must not change meanwhile.
class Dumper {
 public:
  Dumper(const Value& value, rdb::Encoder::Sink sink);

  // False once the sink has had the whole payload.
  bool step();

 private:
  bool write_members();
  bool write_string();
  void compress_block();

  const Value& value_;
  rdb::Encoder out_;
  uint64_t cursor_ = 0;

  std::string_view uncompressed_;  // what is left of a string to compress
  std::deque<std::string> blocks_;
  size_t compressed_size_ = 0;
  std::string_view unwritten_;  // what is left of a string that did not shrink
};

// The same in Venn's own format, for a value that has pieces. Only Venn reads it.
Steps dump_compactly(const Value& value, rdb::Encoder::Sink sink);

// Reads a payload likewise. The payload must last meanwhile.
class Restorer {
 public:
  Restorer(std::string_view label, std::string_view payload, const SetContext& context);

  // False once the value is whole. Throws StorageError, whose text is Redis's reply without the
  // leading "ERR ".
  bool step();
  // Before the value is whole, the result is null or fit only to be freed.
  Value::Ptr release();

 private:
  void check_some();
  rdb::Type checked_type() const;
  bool read_some(std::optional<rdb::Type> starting);
  Steps read_compact(rdb::Type type);

  std::string label_;
  std::string_view payload_;
  std::string_view unchecked_;
  uint64_t checksum_ = 0;
  bool has_started_ = false;
  ByteReader body_;
  rdb::Decoder decoder_;
  SetContext context_;
  rdb::ValueReader reader_;
  Value::Ptr value_;
  std::optional<Steps> compact_;
};

std::string dump_value(const Value& value);
Value::Ptr restore_value(std::string_view label, std::string_view payload,
                         const SetContext& context);

// Whether every Redis and Valkey accepts a payload's version.
bool is_portable_payload(std::string_view payload);

}  // namespace venn
