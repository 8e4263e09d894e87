#include "venn/commands/observers.h"

#include <fmt/format.h>

#include "venn/commands/engine.h"
#include "venn/commands/session.h"

namespace venn {
namespace {

// Errs on the side of hiding, since a malformed command can hold a password anywhere.
std::string_view visible_word(const Call& call, size_t at) {
  const std::string_view name = call.command.name;
  const auto follows = [&](size_t distance, std::string_view word) {
    return at > distance && is_word(call.request[at - distance], word);
  };
  const auto follows_secret_setting = [&] {
    const std::string setting = lowercase(call.request[at - 1]);
    return setting.ends_with("pass") || setting.ends_with("auth") || setting.ends_with("user");
  };
  const bool is_secret = (name == "auth" && at > 0) ||
                         (name == "hello" && (follows(1, "auth") || follows(2, "auth"))) ||
                         (name == "config|set" && at > 2 && follows_secret_setting());
  return is_secret ? "(redacted)" : call.request[at];
}

}  // namespace

void Observers::on_command(const Call& call) {
  if (call.session.role == Role::kReplay) return;
  ++call.engine.stats.commands;
  ++call.command.stats.calls;
  call.command.stats.nanoseconds += call.nanoseconds;
  const int64_t slow = call.config.slowlog_log_slower_than;
  if (call.nanoseconds / 1000 >= slow && slow >= 0 && call.command.name != "exec")
    add_slow_command(call);
  if (!monitors.empty() && !call.command.has(kAdmin)) show_to_monitors(call);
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
  slow_commands.push_front({next_id_++, call.shared.now / 1000, call.nanoseconds / 1000,
                            std::move(words), call.session.peer.address, call.session.name});
  while (std::ssize(slow_commands) > call.config.slowlog_max_len) slow_commands.pop_back();
}

void Observers::show_to_monitors(const Call& call) const {
  const int64_t now = call.engine.clock().unix_microseconds();
  std::string line = fmt::format("+{}.{:06} [{} {}]", now / 1'000'000, now % 1'000'000,
                                 call.session.db->index(), call.session.peer.address);
  for (size_t at = 0; at < call.request.size(); ++at) line += ' ' + quote(visible_word(call, at));
  line += "\r\n";
  for (Session* monitor : monitors) monitor->push(line);
}

}  // namespace venn
