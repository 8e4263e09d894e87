#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

HotKeys::Slots own_slots(const Call& call, cluster::Layout& layout) {
  if (!call.config.cluster_enabled) return HotKeys::Slots().set();
  layout.refresh();
  HotKeys::Slots slots;
  for (size_t slot = 0; slot < kHashSlots; ++slot)
    slots[slot] = layout.is_own(static_cast<HashSlot>(slot));
  return slots;
}

void take_metrics(Arguments& args, HotKeys::Options& options) {
  if (args.size() < 2 || !args.accept("metrics"))
    throw CommandError("ERR METRICS parameter is required");
  const int64_t count = args.integer_in(1, 2, "ERR METRICS count must be > 0 and <= 2");
  if (std::cmp_greater(count, args.size()))
    throw CommandError("ERR METRICS count does not match number of metric types provided");
  for (const std::string_view metric : args.take(static_cast<size_t>(count))) {
    const bool is_cpu = is_word(metric, "cpu");
    if (!is_cpu && !is_word(metric, "net"))
      throw CommandError("ERR METRICS no valid metrics passed. Supported: CPU|NET");
    if (std::exchange(is_cpu ? options.ranks_by_time : options.ranks_by_bytes, true))
      throw CommandError(fmt::format("ERR METRICS {} defined more than once!", uppercase(metric)));
  }
}

void take_tracked_slots(Call& call, cluster::Layout& layout, HotKeys::Slots& slots) {
  if (!call.config.cluster_enabled)
    throw CommandError("ERR SLOTS parameter cannot be used in non-cluster mode");
  if (slots.any()) throw CommandError("ERR SLOTS parameter already specified");
  const int64_t count =
      call.args.integer_in(1, kHashSlots, "ERR SLOTS count must be between 1 and 16384");
  if (std::cmp_greater(count, call.args.size()))
    throw CommandError("ERR not enough slot numbers provided");
  const HotKeys::Slots own = own_slots(call, layout);
  for (const std::string_view word : call.args.take(static_cast<size_t>(count))) {
    const auto slot = parse_slot(word);
    if (!slot) throw CommandError("ERR Invalid or out of range slot");
    if (!own[*slot]) throw CommandError(fmt::format("ERR slot {} not handled by this node", *slot));
    if (slots[*slot]) throw CommandError("ERR duplicate slot number");
    slots.set(*slot);
  }
}

void hotkeys_start(Call& call, HotKeys& hot_keys, cluster::Layout& layout) {
  if (hot_keys.is_active()) throw CommandError("ERR hotkey tracking session already in progress");
  Arguments& args = call.args;
  HotKeys::Options options;
  take_metrics(args, options);
  while (args.size() >= 2) {
    if (args.accept("count")) {
      options.count =
          static_cast<size_t>(args.integer_in(1, 64, "ERR COUNT must be between 1 and 64"));
    } else if (args.accept("duration")) {
      options.seconds = args.integer_in(1, 1'000'000, "ERR DURATION must be between 1 and 1000000");
    } else if (args.accept("sample")) {
      options.sample_ratio = args.integer_in(1, INT32_MAX, "ERR SAMPLE ratio must be positive");
    } else {
      args.expect("slots");
      take_tracked_slots(call, layout, options.slots);
    }
  }
  args.expect_end();
  hot_keys.start(options);
  call.reply.ok();
}

void hotkeys_stop(Call& call, HotKeys& hot_keys) {
  if (!hot_keys.is_active()) {
    call.reply.null();
    return;
  }
  hot_keys.stop();
  call.reply.ok();
}

void hotkeys_reset(Call& call, HotKeys& hot_keys) {
  if (hot_keys.is_active())
    throw CommandError("ERR hotkey tracking session in progress, stop tracking first");
  hot_keys.reset();
  call.reply.ok();
}

// Each run is its two ends, or its one slot.
void write_slot_runs(Reply& reply, const HotKeys::Slots& slots) {
  const uint64_t start = reply.position();
  size_t runs = 0;
  for (size_t slot = 0; slot < kHashSlots; ++slot) {
    if (!slots[slot]) continue;
    const size_t first = slot;
    while (slot + 1 < kHashSlots && slots[slot + 1]) ++slot;
    reply.array(slot == first ? 1 : 2);
    reply.integer(first);
    if (slot != first) reply.integer(slot);
    ++runs;
  }
  reply.array_at(start, runs);
}

void write_hottest(Call& call, const HeavyHitters& hitters, size_t most, uint64_t unit) {
  const uint64_t start = call.reply.position();
  size_t count = 0;
  for (const auto& [key, weight] : hitters.ranking()) {
    if (!call.caller.may_see(key)) continue;
    call.reply.field(key, static_cast<int64_t>(weight / unit));
    if (++count == most) break;
  }
  call.reply.array_at(start, 2 * count);
}

std::vector<std::pair<std::string_view, int64_t>> totals_of(const HotKeys::Report& report,
                                                            HotKeys::Times elapsed) {
  std::vector<std::pair<std::string_view, int64_t>> totals;
  const auto add = [&](bool applies, std::string_view name, auto number) {
    if (applies) totals.emplace_back(name, static_cast<int64_t>(number));
  };
  const HotKeys::Options& options = report.options;
  const bool has_slots = options.slots.any();
  const bool samples_slots = has_slots && options.sample_ratio > 1;
  add(samples_slots, "sampled-commands-selected-slots-us", report.sampled.nanoseconds / 1000);
  add(has_slots, "all-commands-selected-slots-us", report.in_slots.nanoseconds / 1000);
  add(true, "all-commands-all-slots-us", report.all.nanoseconds / 1000);
  add(samples_slots, "net-bytes-sampled-commands-selected-slots", report.sampled.bytes);
  add(has_slots, "net-bytes-all-commands-selected-slots", report.in_slots.bytes);
  add(true, "net-bytes-all-commands-all-slots", report.all.bytes);
  add(true, "collection-start-time-unix-ms", report.started_at);
  add(true, "collection-duration-ms", elapsed.steady);
  add(options.ranks_by_time, "total-cpu-time-user-ms", elapsed.user);
  add(options.ranks_by_time, "total-cpu-time-sys-ms", elapsed.system);
  add(options.ranks_by_bytes, "total-net-bytes", report.sampled.bytes);
  return totals;
}

void hotkeys_get(Call& call, const HotKeys& hot_keys, cluster::Layout& layout) {
  Reply& reply = call.reply;
  const HotKeys::Report* report = hot_keys.report();
  if (report == nullptr) {
    reply.null();
    return;
  }
  const HotKeys::Options& options = report->options;
  const auto totals = totals_of(*report, hot_keys.elapsed());
  reply.array(1);
  reply.map(3 + totals.size() + (options.ranks_by_time ? 1U : 0U) +
            (options.ranks_by_bytes ? 1U : 0U));
  reply.field("tracking-active", hot_keys.is_active() ? 1 : 0);
  reply.field("sample-ratio", options.sample_ratio);
  reply.bulk("selected-slots");
  write_slot_runs(reply, options.slots.any() ? options.slots : own_slots(call, layout));
  for (const auto& [name, number] : totals) reply.field(name, number);
  if (options.ranks_by_time) {
    reply.bulk("by-cpu-time-us");
    write_hottest(call, report->by_time, options.count, 1000);
  }
  if (options.ranks_by_bytes) {
    reply.bulk("by-net-bytes");
    write_hottest(call, report->by_bytes, options.count, 1);
  }
}

}  // namespace

Rows hotkeys() {
  constexpr unsigned kTracks = kAdmin | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"hotkeys", -2, 0, kNoKeys, {}, "", "Finds the keys that take the most time or traffic."},
      {"hotkeys|start", -2, kTracks, kNoKeys, with_parts<hotkeys_start>,
       "METRICS count [CPU] [NET] [COUNT k] [DURATION seconds] [SAMPLE ratio] [SLOTS count "
       "slot...]",
       "Begins to track keys, and forgets the last report."},
      {"hotkeys|stop", 2, kTracks, kNoKeys, with_parts<hotkeys_stop>, "",
       "Stops tracking, and keeps the report."},
      {"hotkeys|get", 2, kTracks, kNoKeys, with_parts<hotkeys_get>, "", "Gives the report so far."},
      {"hotkeys|reset", 2, kTracks, kNoKeys, with_parts<hotkeys_reset>, "",
       "Frees a stopped report."},
  });
  return kRows;
}

}  // namespace venn::families
