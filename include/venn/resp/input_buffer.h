#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "venn/core/memory.h"

namespace venn {

// Bytes received and not yet parsed. Its size follows what has arrived, and only after a mebibyte
// of that what was announced.
class InputBuffer {
 public:
  static constexpr size_t kMaxRead = size_t{64} * 1024;

  // Where to receive more. This may move the unread bytes, so no view of them may be in use.
  std::span<char> space();
  void commit(size_t received);
  void append(std::string_view bytes);
  // The unread bytes are the start of a request of about this size. Making room for all of it
  // at the next growth spares everyone the wait for a long copy.
  void expect(size_t request_size) { expected_ = size() >= kTrusted ? request_size : 0; }

  std::span<char> unread() { return {bytes_.data() + start_, end_ - start_}; }
  void consume(size_t count) {
    start_ += count;
    expected_ = 0;
  }

  // Gives back the memory of an empty buffer. No read into it may be under way.
  void trim() {
    if (size() == 0) *this = InputBuffer();
  }

  size_t size() const { return end_ - start_; }
  // The most that `space` is about to allocate.
  size_t coming_growth() const { return is_full() ? needed() + (end_ / 2) : 0; }
  size_t memory_usage() const { return bytes_.bytes(); }

 private:
  static constexpr size_t kTrusted = size_t{1} << 20;
  static constexpr size_t kMinRead = 1024;

  bool is_full() const { return end_ + read_size_ > bytes_.capacity(); }
  size_t needed() const { return std::max(end_, start_ + expected_) + read_size_; }

  Buffer<char> bytes_;
  size_t expected_ = 0;
  size_t start_ = 0;
  size_t end_ = 0;
  size_t read_size_ = kMinRead;  // doubles while reads fill it, so idle clients stay cheap
};

}  // namespace venn
