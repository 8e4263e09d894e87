#include "venn/commands/server/hot_keys.h"

#include <sys/resource.h>

namespace venn {
namespace {

// As RESP, which is how nearly every request arrives.
uint64_t size_on_wire(Texts request) {
  const auto header = [](size_t count) {
    return Decimal(static_cast<int64_t>(count)).text().size() + 3;
  };
  uint64_t bytes = header(request.size());
  for (const std::string_view word : request) bytes += header(word.size()) + word.size() + 2;
  return bytes;
}

void add_cost(HotKeys::Cost& total, HotKeys::Cost cost) {
  total.nanoseconds += cost.nanoseconds;
  total.bytes += cost.bytes;
}

}  // namespace

HotKeys::Times HotKeys::now() const {
  const auto milliseconds = [](timeval time) {
    return (time.tv_sec * 1000) + (time.tv_usec / 1000);
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {environment_.clock.steady_milliseconds(), milliseconds(usage.ru_utime),
          milliseconds(usage.ru_stime)};
}

HotKeys::Times HotKeys::elapsed() const {
  const Times end = is_active_ ? now() : stopped_;
  return {end.steady - started_.steady, end.user - started_.user, end.system - started_.system};
}

void HotKeys::start(const Options& options) {
  report_ = std::make_unique<Report>(Report{options, environment_.clock.unix_milliseconds(),
                                            HeavyHitters(environment_.hasher),
                                            HeavyHitters(environment_.hasher)});
  started_ = now();
  is_active_ = true;
  follow_calls(true);
}

void HotKeys::stop() {
  stopped_ = now();
  is_active_ = false;
  follow_calls(false);
  spare_keys_ = Keys();
}

void HotKeys::tick() {
  if (!is_active_ || report_->options.seconds == 0) return;
  if (elapsed().steady >= report_->options.seconds * 1000) stop();
}

// A pipelined run of brief commands is timed at its last, whose key must not get all the blame.
uint64_t HotKeys::time_taken(const Call& call) {
  const int64_t total =
      call.is_timed ? call.nanoseconds : call.context.timer.nanoseconds_since_lap();
  const int64_t counted = std::exchange(counted_since_lap_, call.is_timed ? 0 : total);
  return static_cast<uint64_t>(std::max<int64_t>(total - counted, 0));
}

void HotKeys::after_step(const Call& call, bool is_finished) {
  const Role role = call.caller.role;
  if (!is_finished || role == Role::kScript || role == Role::kReplay) return;
  const uint64_t nanoseconds = time_taken(call);
  const Texts keys = call.command.keys.all(call.request, spare_keys_);
  if (keys.empty()) return;
  const uint64_t replied =
      call.caller.reads_replies() ? call.reply.position() - call.reply_start : 0;
  const Cost cost{nanoseconds, size_on_wire(call.request) + replied};

  Report& report = *report_;
  const Options& options = report.options;
  add_cost(report.all, cost);
  if (call.config.cluster_enabled && !options.slots[slot_of(keys[0])] && options.slots.any())
    return;
  add_cost(report.in_slots, cost);
  if (call.random().below(static_cast<uint64_t>(options.sample_ratio)) != 0) return;
  add_cost(report.sampled, cost);
  for (const std::string_view key : keys) {
    if (options.ranks_by_time) report.by_time.add(key, cost.nanoseconds / keys.size());
    if (options.ranks_by_bytes) report.by_bytes.add(key, cost.bytes / keys.size());
  }
}

}  // namespace venn
