#pragma once

#include <utility>

#include "venn/platform/background.h"
#include "venn/platform/environment.h"
#include "venn/storage/persistence_status.h"

namespace venn {

// The one child that saves, rewrites and exports take turns to use, and who is waiting for it.
class ChildSlot {
 public:
  using Done = std::function<void(const Background::Failure&)>;

  ChildSlot(Background& background, Clock& clock) : background_(background), clock_(clock) {}
  ChildSlot(const ChildSlot&) = delete;
  ChildSlot& operator=(const ChildSlot&) = delete;

  bool is_taken() const { return done_ != nullptr; }
  const ForkStats& forks() const { return forks_; }

  // The slot must be free for these two.
  void start(File& output, const Background::Work& work, Done done) {
    const int64_t began = clock_.steady_nanoseconds();
    background_.start_child(output, work);
    note_started(began, std::move(done));
  }
  std::unique_ptr<ChildOutput> start_into_pipe(
      const std::function<void(const Background::Sink&)>& work, Done done) {
    const int64_t began = clock_.steady_nanoseconds();
    auto output = background_.start_child_into_pipe(work);
    note_started(began, std::move(done));
    return output;
  }

  // Calls `done` if the child has ended.
  void collect() {
    if (!is_taken()) return;
    if (const auto failure = background_.collect_child()) std::exchange(done_, nullptr)(*failure);
  }

  // `done` is not called.
  void cancel() {
    if (!is_taken()) return;
    background_.kill_child();
    done_ = nullptr;
  }

 private:
  void note_started(int64_t began, Done done) {
    forks_ = {forks_.count + 1, (clock_.steady_nanoseconds() - began) / 1000};
    done_ = std::move(done);
  }

  Background& background_;
  Clock& clock_;
  Done done_;
  ForkStats forks_;
};

}  // namespace venn
