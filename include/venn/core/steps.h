#pragma once

#include <coroutine>
#include <utility>

namespace venn {

// Long work as a coroutine that says `co_yield {}` wherever it may be interrupted. Nothing runs
// before the first step, and what it throws comes out of the step.
class [[nodiscard]] Steps {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name
    struct Nothing {};
    Steps get_return_object() { return Steps(Handle::from_promise(*this)); }
    // NOLINTBEGIN(readability-convert-member-functions-to-static): called on an instance
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Nothing /*unused*/) noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() { throw; }
    // NOLINTEND(readability-convert-member-functions-to-static)
  };

  Steps() = default;
  Steps(Steps&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Steps& operator=(Steps other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Steps() {
    if (handle_) handle_.destroy();
  }

  // False once it has ended.
  bool step() {
    if (!handle_ || handle_.done()) return false;
    handle_.resume();
    return !handle_.done();
  }
  void finish() {
    while (step()) {
    }
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Steps(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace venn
