#include "venn/resp/input_buffer.h"

#include <algorithm>
#include <cstring>

namespace venn {

std::span<char> InputBuffer::space() {
  // Moving no more than has been consumed keeps a long backlog from being copied at every read.
  if (start_ > 0 && start_ >= size()) {
    std::memmove(bytes_.data(), bytes_.data() + start_, size());
    end_ -= start_;
    start_ = 0;
  }
  if (is_full() || needed() < bytes_.capacity() / 4) bytes_.resize(needed() + (end_ / 2));
  return {bytes_.data() + end_, read_size_};
}

void InputBuffer::commit(size_t received) {
  end_ += received;
  if (received == read_size_) read_size_ = std::min(read_size_ * 2, kMaxRead);
}

void InputBuffer::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = space();
    const size_t copied = bytes.copy(room.data(), room.size());
    commit(copied);
    bytes.remove_prefix(copied);
  }
}

}  // namespace venn
