#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "venn/core/set/value.h"
#include "venn/storage/rdb/format.h"

namespace venn::rdb {

// A string is stored compressed only if that saves an eighth.
inline size_t most_compressed_size(size_t size) { return size - (size / 8); }

// Writes lengths, strings and values in RDB's encodings, through a buffer.
class Encoder {
 public:
  using Sink = std::function<void(std::string_view)>;

  // The buffer holds at least 16 bytes.
  // The dialect matters only to hashes whose fields have deadlines.
  Encoder(Sink sink, size_t buffer_size, Dialect dialect = Dialect::kRedis);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  template <typename LittleEndian>
  void fixed(LittleEndian value) {
    if (room() < sizeof(value)) flush();
    store(next_, value);
    next_ += sizeof(value);
  }
  void raw(std::string_view bytes);
  void length(uint64_t length);
  void string(std::string_view text);
  // Compressed, if that pays.
  void string_value(std::string_view text);
  void compressed_header(size_t compressed_size, size_t size);
  // What a collection's record has before its members.
  void collection_header(const Value& collection);
  // Writes about `count` of its members from the cursor on, and returns the next cursor.
  uint64_t members(const Value& set, uint64_t cursor, size_t count);
  void type_of(const Value& value);
  void value(const Value& value);

  uint64_t size() const { return emitted_ + (buffer_.size() - room()); }
  // Ends with the checksum of everything so far.
  void finish();

 private:
  size_t room() const { return static_cast<size_t>(end_of(buffer_) - next_); }
  uint64_t scored_members(const Value& set, uint64_t cursor, size_t count);
  uint64_t fields(const Value& hash, uint64_t cursor, size_t count);
  void integer(int64_t number);
  void flush();
  void emit(std::string_view bytes);

  Sink sink_;
  Dialect dialect_;
  std::string buffer_;
  char* next_;
  uint64_t emitted_ = 0;
  uint64_t checksum_ = 0;
  std::string compressed_;
};

}  // namespace venn::rdb
