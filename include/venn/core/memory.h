#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

namespace venn {

// realloc that throws. A null block is a fresh allocation.
void* reallocate(void* block, size_t bytes);
void deallocate(void* block);

// What the allocator really set aside for a block, or 0 for null.
size_t allocated_size(const void* block);

inline constexpr size_t kCacheLine = 64;

// GCC takes a function that only prefetches for one without effects, and drops the calls to it.
// The empty statement is an effect.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

inline void prefetch(const void* start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kCacheLine) prefetch(static_cast<const char*>(start) + at);
}

// An uninitialised array. Unlike a vector it grows in place where it can, and counts the slack of
// the allocator's size class as capacity, which is what keeps tables close to their contents' size.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t count) { resize(count); }
  Buffer(Buffer&& other) noexcept
      : data_(std::move(other.data_)), capacity_(std::exchange(other.capacity_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  // Keeps the leading elements. The capacity may exceed `count`.
  void resize(size_t count) {
    void* moved = reallocate(data_.get(), count * sizeof(T));
    static_cast<void>(data_.release());
    data_.reset(static_cast<T*>(moved));
    capacity_ = allocated_size(moved) / sizeof(T);
  }

  // Scratch space for at least `count` elements.
  T* ensure(size_t count) {
    if (count > capacity_) resize(count + (count / 8));
    return data();
  }

  // For an owner that keeps the first `used` elements. These make or remove a gap of `count` at an
  // index, and keep the capacity close to what is used.
  T* open(size_t used, size_t index, size_t count) {
    if (used + count > capacity_) resize(used + count);
    std::memmove(data() + index + count, data() + index, (used - index) * sizeof(T));
    return data() + index;
  }
  void close(size_t used, size_t index, size_t count) {
    std::memmove(data() + index, data() + index + count, (used - index - count) * sizeof(T));
    used -= count;
    if (used != 0 && capacity_ > used + (used / 2) + 16) resize(used);
  }
  void assign(const Buffer& other, size_t used) {
    if (used != 0) std::memcpy(open(0, 0, used), other.data(), used * sizeof(T));
  }

  size_t capacity() const { return capacity_; }
  size_t bytes() const { return capacity_ * sizeof(T); }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }

 private:
  struct Free {
    void operator()(T* block) const { deallocate(block); }
  };

  std::unique_ptr<T, Free> data_;
  size_t capacity_ = 0;
};

}  // namespace venn
