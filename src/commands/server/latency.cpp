#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

// Cumulative, at each doubling that adds something.
void reply_with_histogram(Reply& reply, const LatencyHistogram& histogram) {
  std::vector<std::pair<int64_t, uint64_t>> steps;
  const uint64_t total = histogram.total();
  uint64_t counted = 0;
  for (int64_t limit = 1024; counted < total; limit *= 2) {
    const uint64_t count = histogram.count_below(limit);
    // Redis's bounds are a 128th higher, and dashboards know the buckets by those.
    const int64_t microseconds = (limit + (limit / 128) - 1) / 1000;
    if (std::exchange(counted, count) != count) steps.emplace_back(microseconds, count);
  }
  reply.map(2);
  reply.field("calls", static_cast<int64_t>(total));
  reply.bulk("histogram_usec");
  reply.map(steps.size());
  for (const auto& [microseconds, count] : steps) {
    reply.integer(microseconds);
    reply.integer(count);
  }
}

void latency_histogram(Call& call, const CommandTable& commands) {
  std::set<std::string, std::less<>> wanted;
  for (const std::string_view name : call.args.rest()) wanted.insert(lowercase(name));
  std::vector<const Command*> shown;
  for (const Command& command : commands.all()) {
    const bool is_wanted =
        wanted.empty() || wanted.contains(command.name) ||
        (command.container != nullptr && wanted.contains(command.container->name));
    if (is_wanted && command.stats.latency.total() > 0) shown.push_back(&command);
  }
  call.reply.map(shown.size());
  for (const Command* command : shown) {
    call.reply.bulk(command->name);
    reply_with_histogram(call.reply, command->stats.latency);
  }
}

void latency_latest(Call& call, const Observers& observers) {
  Reply& reply = call.reply;
  reply.array(observers.spikes.by_event.size());
  for (const auto& [event, history] : observers.spikes.by_event) {
    reply.array(4);
    reply.bulk(event);
    reply.integer(history.spikes.back().unix_seconds);
    reply.integer(history.spikes.back().milliseconds);
    reply.integer(history.longest_ever);
  }
}

void latency_history(Call& call, const Observers& observers) {
  const auto found = observers.spikes.by_event.find(call.args.next());
  if (found == observers.spikes.by_event.end()) {
    call.reply.array(0);
    return;
  }
  call.reply.array(found->second.spikes.size());
  for (const auto& [unix_seconds, milliseconds] : found->second.spikes) {
    call.reply.array(2);
    call.reply.integer(unix_seconds);
    call.reply.integer(milliseconds);
  }
}

void latency_reset(Call& call, Observers& observers) {
  const Texts events = call.args.rest();
  call.reply.integer(std::erase_if(observers.spikes.by_event, [&](const auto& entry) {
    const auto names_it = [&](std::string_view event) { return is_word(event, entry.first); };
    return events.empty() || std::ranges::any_of(events, names_it);
  }));
}

}  // namespace

Rows latency() {
  constexpr unsigned kReport = kAdmin | kStale | kWhileLoading | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"latency", -2, 0, kNoKeys, {}, "", "Shows how long work takes."},
      {"latency|histogram", -2, kReport, kNoKeys, with_parts<latency_histogram>, "[command...]",
       "Gives the distribution of commands' times."},
      {"latency|latest", 2, kReport, kNoKeys, with_parts<latency_latest>, "",
       "Gives each event's latest and longest time over latency-monitor-threshold."},
      {"latency|history", 3, kReport, kNoKeys, with_parts<latency_history>, "event",
       "Lists an event's recent times over that threshold."},
      {"latency|reset", -2, kReport, kNoKeys, with_parts<latency_reset>, "[event...]",
       "Forgets those times."},
  });
  return kRows;
}

}  // namespace venn::families
