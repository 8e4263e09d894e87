#pragma once

#include <cstdint>
#include <utility>

namespace venn {

// The base of whatever a `Shared` holds. A copy is a new object, with holders of its own.
class Shareable {
 protected:
  Shareable() = default;
  Shareable(const Shareable& /*other*/) noexcept {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): nothing is assigned
  Shareable& operator=(const Shareable& /*other*/) noexcept { return *this; }
  ~Shareable() = default;

 private:
  template <typename T>
  friend class Shared;

  uint32_t holders_ = 1;
};

// A counted pointer for one thread, one word wide. Holders read the same object, and one that
// wants to write gets a copy first, so nothing that another holder can see ever moves or changes.
template <typename T>
class Shared {
 public:
  template <typename... Arguments>
  static Shared make(Arguments&&... arguments) {
    Shared made;
    made.object_ = new T(std::forward<Arguments>(arguments)...);
    return made;
  }

  Shared() = default;
  Shared(const Shared& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) ++object_->holders_;
  }
  Shared(Shared&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() { reset(); }

  explicit operator bool() const { return object_ != nullptr; }
  const T* get() const { return object_; }
  const T& operator*() const { return *object_; }
  const T* operator->() const { return object_; }

  // These two need an object.
  bool is_shared() const { return object_->holders_ > 1; }
  T& edit() {
    if (is_shared()) [[unlikely]]
      detach();
    return *object_;
  }

  void reset() noexcept {
    T* const dropped = std::exchange(object_, nullptr);
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): the analyser cannot follow a count
    if (dropped != nullptr && --dropped->holders_ == 0) delete dropped;
  }

 private:
  [[gnu::noinline]] void detach() { *this = make(std::as_const(*object_)); }

  T* object_ = nullptr;
};

}  // namespace venn
