#pragma once

#include <utility>

#include "venn/storage/background.h"

namespace venn {

// The one child that saves, rewrites and exports take turns to use, and who is waiting for it.
class ChildSlot {
 public:
  using Done = std::function<void(const Background::Failure&)>;

  explicit ChildSlot(Background& background) : background_(background) {}
  ChildSlot(const ChildSlot&) = delete;
  ChildSlot& operator=(const ChildSlot&) = delete;

  bool is_taken() const { return done_ != nullptr; }

  // The slot must be free.
  void start(File& output, const Background::Work& work, Done done) {
    background_.start_child(output, work);
    done_ = std::move(done);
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
  Background& background_;
  Done done_;
};

}  // namespace venn
