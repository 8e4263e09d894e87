#include "venn/resp/output_buffer.h"

#include <algorithm>

#include "venn/core/bytes.h"

namespace venn {

void OutputBuffer::grow(size_t count) {
  if (tail_.size + count <= kChunkSize) {
    tail_.bytes.resize(std::min(kChunkSize, std::max<size_t>(512, 2 * (tail_.size + count))));
    return;
  }
  tail_position_ += tail_.size;
  sealed_.push_back(std::move(tail_));
  tail_ = {Buffer<char>(kChunkSize), 0};
}

void OutputBuffer::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t room = tail_.size < kChunkSize ? kChunkSize - tail_.size : kChunkSize;
    const std::string_view part = bytes.substr(0, room);
    commit(copy_bytes(reserve(part.size()), part));
    bytes.remove_prefix(part.size());
  }
}

void OutputBuffer::Chunk::replace(size_t from, size_t to, std::string_view text) {
  const size_t kept = size - to;
  const size_t kept_at = from + text.size();
  size = kept_at + kept;
  if (size >= bytes.capacity()) bytes.resize(size);
  if (kept_at != to) std::memmove(bytes.data() + kept_at, bytes.data() + to, kept);
  copy_bytes(bytes.data() + from, text);
}

void OutputBuffer::splice(uint64_t begin, uint64_t end, std::string_view text) {
  const uint64_t new_position = position() - (end - begin) + text.size();
  // Chunks are edited from the last one back, as far as the one in which the range begins.
  const auto edit = [&](Chunk& chunk, uint64_t start) {
    const size_t from = std::clamp(begin, start, start + chunk.size) - start;
    const size_t to = std::clamp(end, start, start + chunk.size) - start;
    chunk.replace(from, to, begin >= start ? text : "");
  };
  uint64_t start = tail_position_;
  edit(tail_, start);
  for (auto chunk = sealed_.end(); begin < start;) {
    --chunk;
    start -= chunk->size;
    edit(*chunk, start);
    if (chunk->size == 0) chunk = sealed_.erase(chunk);
  }
  tail_position_ = new_position - tail_.size;
}

std::span<std::string_view> OutputBuffer::peek(uint64_t end,
                                               std::span<std::string_view> pieces) const {
  size_t used = 0;
  uint64_t start = head_position_;
  const auto add = [&](const Chunk& chunk) {
    const uint64_t from = std::max(start, sent_);
    const uint64_t to = std::min(start + chunk.size, end);
    if (from < to) pieces[used++] = {chunk.bytes.data() + (from - start), to - from};
    start += chunk.size;
    return used < pieces.size() && start < end;
  };
  if (std::ranges::all_of(sealed_, add)) add(tail_);
  return pieces.first(used);
}

void OutputBuffer::consume(size_t count) {
  sent_ += count;
  while (!sealed_.empty() && head_position_ + sealed_.front().size <= sent_) {
    head_position_ += sealed_.front().size;
    sealed_.pop_front();
  }
  if (empty()) {
    head_position_ = tail_position_ = sent_;
    tail_.size = 0;
  }
}

void OutputBuffer::trim() {
  if (!empty()) return;
  consume(0);  // a splice can empty the buffer and leave sent bytes in its chunks
  tail_ = Chunk();
}

}  // namespace venn
