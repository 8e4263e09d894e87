#include "venn/engine/execution/observers.h"

#include <fmt/format.h>

#include "venn/resp/messages.h"

namespace venn {
namespace {

std::string_view visible_word(const Call& call, size_t at) {
  const auto is_secret = call.command.is_secret;
  return is_secret != nullptr && is_secret(call.request, at) ? "(redacted)" : call.request[at];
}

}  // namespace

void Observers::on_command(const Call& call) {
  if (call.caller.role == Role::kReplay || call.command.has(kUnlisted)) return;
  ++stats_.commands;
  ++call.command.stats.calls;
  if (call.is_timed) note_duration(call);
  const int64_t slow = call.config.slowlog_log_slower_than;
  if (slow >= 0 && call.nanoseconds / 1000 >= slow && !call.command.has(kRunsQueue))
    add_slow_command(call);
  if (!monitors.empty() && !call.command.has(kAdmin | kRunsScript)) show_to_monitors(call);
}

// A run of one brief command is timed once, at its end, and each of its calls gets an equal share.
void Observers::note_duration(const Call& call) {
  CommandStats& stats = call.command.stats;
  stats.nanoseconds += call.nanoseconds;
  const uint64_t run = stats.calls - std::exchange(stats.calls_when_last_timed, stats.calls);
  const int64_t each = run == 1 ? call.nanoseconds : call.nanoseconds / static_cast<int64_t>(run);
  if (call.config.latency_tracking) stats.latency.add(each, run);
  if (call.config.latency_monitor_threshold != 0) [[unlikely]] {
    spikes.note(call.config, call.command.has(kFast) ? "fast-command" : "command",
                {call.now() / 1000, call.nanoseconds / 1'000'000});
  }
}

void Observers::add_slow_command(const Call& call) {
  constexpr size_t kMaxWords = 32;
  constexpr size_t kMaxLength = 128;
  const size_t shown = call.request.size() <= kMaxWords ? call.request.size() : kMaxWords - 1;
  std::vector<std::string> words;
  for (size_t at = 0; at < shown; ++at) {
    const std::string_view word = visible_word(call, at);
    words.emplace_back(word.substr(0, kMaxLength));
    if (word.size() > kMaxLength)
      words.back() += fmt::format("... ({} more bytes)", word.size() - kMaxLength);
  }
  if (shown < call.request.size())
    words.push_back(fmt::format("... ({} more arguments)", call.request.size() - shown));
  slow_commands.push_front({next_id_++, call.now() / 1000, call.nanoseconds / 1000,
                            std::move(words), call.caller.peer.address, call.caller.name});
  while (std::ssize(slow_commands) > call.config.slowlog_max_len) slow_commands.pop_back();
}

void Observers::show_to_monitors(const Call& call) const {
  const int64_t now = call.shared.environment.clock.unix_microseconds();
  std::string line = fmt::format("{}.{:06} [{} {}]", now / 1'000'000, now % 1'000'000,
                                 call.caller.db->index(), call.caller.peer.address);
  for (size_t at = 0; at < call.request.size(); ++at) line += ' ' + quote(visible_word(call, at));
  line = encode_status(line);
  for (PeerConnection* monitor : monitors) monitor->send(line);
}

}  // namespace venn
