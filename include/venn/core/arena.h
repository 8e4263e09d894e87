#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <type_traits>

namespace venn {

// Scratch space that is handed out in order and taken back all at once. Nothing in it ever moves.
// A page that it outgrows is left to the resource, so that must be one that frees all at its end.
class Arena {
 public:
  explicit Arena(std::pmr::monotonic_buffer_resource& memory) : memory_(&memory) {}

  void clear() { used_ = 0; }

  // Uninitialised room for `count` elements.
  template <typename T>
  T* take(size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers
    const size_t bytes = rounded(count * sizeof(T));
    if (bytes > capacity_ - used_) [[unlikely]]
      grow(bytes);
    void* const room = page_ + used_;
    used_ += bytes;
    return static_cast<T*>(room);
  }

  // Gives back what lies past `end` in the room that was taken last.
  template <typename T>
  std::span<const T> trim(const T* room, const T* end) {
    used_ = rounded(static_cast<size_t>(reinterpret_cast<const char*>(end) - page_));
    return {room, end};
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kMinPage = 256;

  static size_t rounded(size_t bytes) { return (bytes + kAlignment - 1) & ~(kAlignment - 1); }

  void grow(size_t bytes) {
    capacity_ = std::max({bytes, 2 * capacity_, kMinPage});
    page_ = static_cast<char*>(memory_->allocate(capacity_, kAlignment));
    used_ = 0;
  }

  std::pmr::monotonic_buffer_resource* memory_;
  char* page_ = nullptr;
  size_t capacity_ = 0;
  size_t used_ = 0;
};

// Memory for arenas that allocates nothing while the work is small.
class WorkingMemory {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): `{}` would then zero the buffer
  WorkingMemory() {}

  std::pmr::monotonic_buffer_resource& resource() { return resource_; }
  Arena arena() { return Arena(resource_); }

 private:
  std::array<std::byte, 3072> first_;
  std::pmr::monotonic_buffer_resource resource_{first_.data(), first_.size()};
};

}  // namespace venn
