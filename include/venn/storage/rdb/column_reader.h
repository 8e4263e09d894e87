#pragma once

#include <string>
#include <string_view>

#include "venn/core/set/set.h"
#include "venn/storage/rdb/decoder.h"
#include "venn/storage/rdb/format.h"

namespace venn::rdb {

// The part of ValueReader that builds sorted sets and hashes.
class ColumnReader {
 public:
  ColumnReader(Decoder& decoder, const SetContext& context)
      : decoder_(decoder), context_(context) {}

  static bool reads(Type type);

  void skip(Type type);

  void start(Type type, std::string_view label);
  bool is_started() const { return value_ != nullptr; }
  bool step();
  Value::Ptr finish() { return std::move(value_); }

 private:
  struct Entry {
    std::string_view text = {};
    double score = 0;
    int64_t deadline = kForever;
  };

  void read_header(Type type);
  // The member is left in `member_`.
  Entry read_entry();
  double read_printed_score();
  void read_blob();
  void add(const Entry& entry);
  void complete();
  [[noreturn]] void fail(std::string_view cause) const;

  Decoder& decoder_;
  SetContext context_;
  Type type_ = Type::kHash;
  uint64_t unread_ = 0;
  uint64_t added_ = 0;
  int64_t earliest_ = 0;  // the deadline that the others are stored relative to
  std::string member_;
  std::string text_;
  Value::Ptr value_;
};

}  // namespace venn::rdb
