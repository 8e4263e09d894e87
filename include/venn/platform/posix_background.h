#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <sys/types.h>

#include "venn/platform/background.h"

namespace venn {

// A forked child, and one thread that starts with its first work.
class PosixBackground : public Background {
 public:
  // The thread calls `after_work` each time that it has done some.
  explicit PosixBackground(Work after_work = [] {}) : after_work_(std::move(after_work)) {}
  PosixBackground(const PosixBackground&) = delete;
  PosixBackground& operator=(const PosixBackground&) = delete;
  // Kills the child, and lets the thread finish its work.
  ~PosixBackground() override;

  void start_child(File& output, const Work& work) override;
  std::unique_ptr<ChildOutput> start_child_into_pipe(
      const std::function<void(const Sink&)>& work) override;
  std::optional<Failure> collect_child() override;
  uint64_t copied_bytes() const override;
  void kill_child() final;
  std::future<void> run_on_thread(Work work) override;

  // Is given a pipe that was found empty, so that its reader can be woken when it no longer is.
  std::function<void(int descriptor)> await_pipe = [](int) {};

 private:
  struct Report;

  void fork_child(int output, const Work& work);
  [[noreturn]] void run_child(pid_t parent, int output, const Work& work);
  void serve_queue();

  Work after_work_;
  pid_t child_ = 0;
  std::shared_ptr<Report> report_;

  std::mutex mutex_;
  std::condition_variable wakeup_;
  std::deque<std::packaged_task<void()>> queue_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace venn
