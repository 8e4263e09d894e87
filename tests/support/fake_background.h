#pragma once

#include <deque>
#include <utility>

#include "venn/platform/background.h"
#include "venn/platform/storage_error.h"

namespace venn::test {

// Does a child's work at once, which gives it the same instant that a fork would, and reports it
// when next asked. The thread's work also runs at once, unless it is held.
class FakeBackground : public Background {
 public:
  ~FakeBackground() override { release_thread(); }

  void start_child(File& /*output*/, const Work& work) override { run_child(work); }
  std::unique_ptr<ChildOutput> start_child_into_pipe(
      const std::function<void(const Sink&)>& work) override {
    auto output = std::make_unique<Output>();
    run_child([&] { work([&](std::string_view bytes) { output->bytes += bytes; }); });
    return output;
  }
  std::optional<Failure> collect_child() override {
    if (holds_child) return {};
    return std::exchange(outcome_, std::nullopt);
  }

  void kill_child() override { outcome_.reset(); }

  std::future<void> run_on_thread(Work work) override {
    std::future<void> result = queue_.emplace_back(std::move(work)).get_future();
    if (!holds_thread_) release_thread();
    return result;
  }

  void hold_thread() { holds_thread_ = true; }
  void release_thread() {
    holds_thread_ = false;
    while (!queue_.empty()) {
      std::packaged_task<void()> task = std::move(queue_.front());
      queue_.pop_front();
      task();
    }
  }

  bool holds_child = false;  // the child seems to be running for as long as this is set
  bool fails_to_fork = false;
  int children = 0;

 private:
  struct Output final : ChildOutput {
    std::optional<size_t> read(std::span<char> into) override {
      const size_t count = bytes.copy(into.data(), into.size(), taken);
      taken += count;
      return count != 0 ? std::optional(count) : std::nullopt;
    }

    std::string bytes;
    size_t taken = 0;
  };

  void run_child(const Work& work) {
    if (fails_to_fork) throw StorageError("Cannot fork: Cannot allocate memory");
    ++children;
    try {
      work();
      outcome_ = Failure();
    } catch (const StorageError& error) {
      outcome_ = error.what();
    }
  }

  std::optional<Failure> outcome_;
  bool holds_thread_ = false;
  std::deque<std::packaged_task<void()>> queue_;
};

}  // namespace venn::test
