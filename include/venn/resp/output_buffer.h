#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <string_view>

#include "venn/core/memory.h"

namespace venn {

// Bytes waiting to be sent, in chunks, so that a large reply is never moved as it grows and is
// freed as it leaves. A position counts every byte that the buffer has ever held.
class OutputBuffer {
 public:
  static constexpr size_t kChunkSize = size_t{64} * 1024;

  uint64_t position() const { return tail_position_ + tail_.size; }
  uint64_t sent() const { return sent_; }
  size_t size() const { return position() - sent_; }
  bool empty() const { return size() == 0; }
  size_t memory_usage() const { return (sealed_.size() * kChunkSize) + tail_.bytes.bytes(); }

  bool has_room(size_t count) const { return count <= tail_.bytes.capacity() - tail_.size; }
  // Room for up to kChunkSize bytes. `commit` takes the end of what was written there.
  char* reserve(size_t count) {
    if (!has_room(count)) [[unlikely]]
      grow(count);
    return tail_.bytes.data() + tail_.size;
  }
  void commit(const char* end) { tail_.size = static_cast<size_t>(end - tail_.bytes.data()); }
  void append(std::string_view bytes);
  // Of what was committed last.
  std::string_view last(size_t count) const {
    return {tail_.bytes.data() + tail_.size - count, count};
  }

  // Replaces the unsent bytes between two positions with a short text.
  void splice(uint64_t begin, uint64_t end, std::string_view text);

  // Fills `pieces` with the first unsent bytes before position `end`, and returns those it used.
  std::span<std::string_view> peek(uint64_t end, std::span<std::string_view> pieces) const;
  void consume(size_t count);
  // Gives back the memory of an empty buffer.
  void trim();

 private:
  struct Chunk {
    void replace(size_t from, size_t to, std::string_view text);

    Buffer<char> bytes;
    size_t size = 0;
  };

  void grow(size_t count);

  std::list<Chunk> sealed_;
  Chunk tail_;
  uint64_t head_position_ = 0;  // of the first chunk's first byte
  uint64_t tail_position_ = 0;
  uint64_t sent_ = 0;
};

}  // namespace venn
