#pragma once

#include <cstddef>
#include <cstdint>
#include <list>

namespace venn {

// Shares the one thread among those whose work does not fit a slice, or has to wait.
class Scheduler {
 public:
  class Task {
   public:
    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    virtual ~Task() = default;

    // Whether its next turn is up to the scheduler.
    bool is_suspended() const { return state_ != State::kIdle; }

   private:
    friend class Scheduler;
    enum class State : uint8_t { kIdle, kYielded, kWaiting, kParked };

    virtual void on_turn() = 0;

    State state_ = State::kIdle;
    std::list<Task*>::iterator place_;
    uint64_t slept_in_ = 0;  // the round
  };

  bool has_turns() const { return !turns_.empty(); }
  size_t waiting() const { return waiting_; }

  // The task has more to do, after the others' turns.
  void yield(Task& task);
  // The task gets its next turn after `wake_all`.
  void sleep(Task& task);
  // The same, after `unpark`.
  void park(Task& task);
  void unpark(Task& task);
  // Lets all who sleep look again, in their order.
  void wake_all();
  void run_turn();
  void remove(Task& task);

 private:
  std::list<Task*> turns_;
  std::list<Task*> sleepers_;
  uint64_t round_ = 0;
  size_t waiting_ = 0;
};

}  // namespace venn
