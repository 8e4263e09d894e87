#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <utility>

#include "venn/engine/slices/job_frames.h"

namespace venn {

// Why a job stopped.
enum class Stop : uint8_t {
  kFinished,
  kSliceOver,  // to be resumed after the other clients' turns
  kWaiting,    // to be resumed when something has changed
  kLastStep,   // to be resumed once no transaction holds its keys
  kRestart,    // to be dropped, and its request run again
};

// What a sliced handler returns: a coroutine that is resumed until it finishes. A job makes all its
// changes between two pauses, so until then it can be dropped or begun again. One job may await
// another. A handler that has finished at once returns an empty one.
class Job {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name
    // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete is its match
    static void* operator new(size_t bytes) { return allocate_frame(bytes); }
    static void operator delete(void* frame, size_t bytes) { free_frame(frame, bytes); }

    Job get_return_object() { return Job(Handle::from_promise(*this)); }
    // NOLINTBEGIN(readability-convert-member-functions-to-static): called on an instance
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    // NOLINTEND(readability-convert-member-functions-to-static)
    void return_void() { stop = Stop::kFinished; }
    void unhandled_exception() { error = std::current_exception(); }

    Stop stop = Stop::kSliceOver;
    std::exception_ptr error;
    Job* awaited = nullptr;
  };
  using Handle = std::coroutine_handle<promise_type>;

  // To be awaited. It suspends the job only if `is_due`.
  struct Pause {
    bool is_due;
    Stop reason;

    bool await_ready() const { return !is_due; }
    void await_suspend(Handle job) const { job.promise().stop = reason; }
    void await_resume() const {}
  };

  Job() = default;
  Job(Job&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Job& operator=(Job&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Job() {
    if (handle_) handle_.destroy();
  }

  explicit operator bool() const { return static_cast<bool>(handle_); }

  // Throws what the handler lets out. It can catch what a job that it awaits throws.
  Stop resume() {
    const Stop stop = advance();
    await_resume();
    return stop;
  }

  bool await_ready() { return advance() == Stop::kFinished; }
  void await_suspend(Handle outer) {
    outer.promise().awaited = this;
    outer.promise().stop = handle_.promise().stop;
  }
  void await_resume() const {
    if (handle_ && handle_.promise().error) std::rethrow_exception(handle_.promise().error);
  }

 private:
  explicit Job(Handle handle) : handle_(handle) {}

  Stop advance() {
    if (!handle_) return Stop::kFinished;
    promise_type& promise = handle_.promise();
    if (promise.awaited != nullptr) {
      if (const Stop stop = promise.awaited->advance(); stop != Stop::kFinished) return stop;
      promise.awaited = nullptr;
    }
    handle_.resume();
    return promise.error ? Stop::kFinished : promise.stop;
  }

  Handle handle_;
};

}  // namespace venn
