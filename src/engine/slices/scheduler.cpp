#include "venn/engine/slices/scheduler.h"

namespace venn {

void Scheduler::yield(Task& task) {
  task.state_ = Task::State::kYielded;
  task.place_ = turns_.insert(turns_.end(), &task);
}

void Scheduler::sleep(Task& task) {
  task.state_ = Task::State::kWaiting;
  task.place_ = sleepers_.insert(sleepers_.end(), &task);
  task.slept_in_ = round_;
  ++waiting_;
}

void Scheduler::park(Task& task) {
  task.state_ = Task::State::kParked;
  ++waiting_;
}

void Scheduler::unpark(Task& task) {
  if (task.state_ != Task::State::kParked) return;
  --waiting_;
  yield(task);
}

void Scheduler::wake_all() {
  turns_.splice(turns_.end(), sleepers_);
  ++round_;
}

void Scheduler::run_turn() {
  Task& task = *turns_.front();
  remove(task);
  task.on_turn();
}

void Scheduler::remove(Task& task) {
  unpark(task);
  if (!task.is_suspended()) return;
  const bool was_waiting = task.state_ == Task::State::kWaiting;
  const bool is_asleep = was_waiting && task.slept_in_ == round_;
  (is_asleep ? sleepers_ : turns_).erase(task.place_);
  waiting_ -= was_waiting ? 1U : 0U;
  task.state_ = Task::State::kIdle;
}

}  // namespace venn
