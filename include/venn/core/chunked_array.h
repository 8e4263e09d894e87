#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace venn {

// An array for a job's working memory. Unlike a vector it never allocates or moves much at once,
// and unlike a deque it is freed in few calls.
template <typename T>
class ChunkedArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  static constexpr size_t kChunkSize = 8192;

  size_t size() const { return size_; }
  T& operator[](size_t index) { return chunks_[index / kChunkSize][index % kChunkSize]; }

  // The elements must lie in one chunk.
  std::span<T> slice(size_t first, size_t count) { return {&(*this)[first], count}; }

  void push_back(const T& element) {
    // The first chunk grows by itself, so that a short array is small.
    if (size_ % kChunkSize == 0) chunks_.emplace_back().reserve(size_ == 0 ? 16 : kChunkSize);
    chunks_.back().push_back(element);
    ++size_;
  }

  T pop_back() {
    const T last = chunks_.back().back();
    chunks_.back().pop_back();
    if (--size_ % kChunkSize == 0) chunks_.pop_back();
    return last;
  }

 private:
  std::vector<std::vector<T>> chunks_;
  size_t size_ = 0;
};

}  // namespace venn
