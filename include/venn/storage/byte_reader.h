#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/platform/file_system.h"

namespace venn {

// Reads a file or a block of memory from front to back, and never past its end. Its errors name
// the source and the offset. A view that it returns lasts until the next read.
class ByteReader {
 public:
  ByteReader(File& file, std::string name);
  // The bytes must outlive the reader.
  ByteReader(std::string_view bytes, std::string name);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;

  const std::string& name() const { return name_; }
  uint64_t size() const { return size_; }
  uint64_t offset() const { return fetched_ - unread_.size(); }
  uint64_t remaining() const { return size_ - offset(); }

  // Throws Truncated, before allocating anything, if fewer bytes remain.
  std::string_view take(uint64_t count) {
    if (count > unread_.size()) [[unlikely]]
      fetch(count);
    const std::string_view bytes(unread_.data(), count);
    unread_.remove_prefix(count);
    return bytes;
  }
  template <typename LittleEndian>
  LittleEndian take() {
    return load<LittleEndian>(take(sizeof(LittleEndian)).data());
  }
  bool next_is(std::string_view bytes);

  // Keeps the CRC-64 of what is taken between these two calls.
  void start_checksum();
  uint64_t finish_checksum();

  [[noreturn]] void fail(std::string_view cause) const { fail_at(offset(), cause); }
  [[noreturn]] void fail_at(uint64_t offset, std::string_view cause) const;

  // Called before each read from the file.
  std::function<void()> on_progress;

 private:
  void fetch(uint64_t count);
  void update_checksum();

  File* file_ = nullptr;
  std::string name_;
  uint64_t size_ = 0;
  uint64_t fetched_ = 0;  // the offset of the end of `unread_`
  std::string buffer_;
  std::string_view unread_;
  const char* unsummed_ = nullptr;  // null when no checksum is being kept
  uint64_t checksum_ = 0;
};

}  // namespace venn
