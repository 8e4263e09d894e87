#include <fmt/format.h>

#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"
#include "venn/commands/jobs/failover_safety.h"

namespace venn::families {
namespace {

using cluster::Layout;
using cluster::Shard;

HashSlot take_slot(Arguments& args) {
  if (const auto slot = parse_slot(args.next())) return *slot;
  throw CommandError("ERR Invalid or out of range slot");
}

const Shard& led_shard(const Layout& layout, const Gate& gate) {
  if (!layout.membership().leads()) throw CommandError("ERR Please use SETSLOT only with masters.");
  gate.check_writable();
  return *layout.membership().own_shard();
}

// Only the two ends of a move raise a slot's epoch, so a mistake anywhere else corrects itself.
void record_slot(Call& call, Layout& layout, HashSlot slot, SlotRecord record) {
  const SlotRecord old = layout.record_of(slot);
  const std::string& me = layout.membership().own_shard()->name;
  const bool takes = record.owner == me && (old.owner.empty() || !old.arriving_from.empty());
  record.epoch = old.epoch + (record.owner != old.owner && (takes || old.owner == me) ? 1 : 0);
  if (record == old) return;
  if (layout.membership().is_alone())
    throw CommandError("ERR With no cluster-shard lines, this node owns every slot");
  call.states_effects = true;
  layout.decide(slot, record, call.context.journal);
}

void apply_slot_record(Call& call, Layout& layout) {
  if (!call.caller.applies_effects())
    throw CommandError("ERR SLOTRECORD is only for the log and replicas: use CLUSTER SETSLOT");
  const HashSlot slot = take_slot(call.args);
  const Texts names = call.args.take(3);
  for (const std::string_view name : names) {
    if (!name.empty() && !is_shard_name(name)) throw CommandError("ERR Invalid shard name");
  }
  const int64_t epoch =
      call.args.empty() ? 0 : call.args.integer_in(0, INT64_MAX / 2, "ERR Invalid epoch");
  call.args.expect_end();
  layout.put(slot, {std::string(names[0]), std::string(names[1]), std::string(names[2]), epoch});
  call.reply.ok();
}

const Shard& take_primary(Call& call, const Layout& layout, std::string_view error) {
  const Shard& shard = take_shard(call.args, layout, error);
  if (call.request.back() != shard.name && call.request.back() != shard.primary.id)
    throw CommandError("ERR Target node is not a master");
  return shard;
}

const Shard& take_other_primary(Call& call, const Layout& layout) {
  const Shard& shard = take_primary(call, layout, "ERR I don't know about node ");
  if (&shard == layout.membership().own_shard())
    throw CommandError("ERR A slot cannot move between a shard and itself");
  return shard;
}

void cluster_setslot(Call& call, Layout& layout, const Gate& gate) {
  const Shard& own = led_shard(layout, gate);
  Arguments& args = call.args;
  const HashSlot slot = take_slot(args);
  const bool is_own = layout.is_own(slot);
  SlotRecord record{layout.record_of(slot).owner, "", ""};
  if (args.size() == 2 && args.accept("migrating")) {
    if (!is_own) throw CommandError(fmt::format("ERR I'm not the owner of hash slot {}", slot));
    record.leaving_for = take_other_primary(call, layout).name;
    layout.note_open_move(slot);
  } else if (args.size() == 2 && args.accept("importing")) {
    if (is_own) throw CommandError(fmt::format("ERR I'm already the owner of hash slot {}", slot));
    record.arriving_from = take_other_primary(call, layout).name;
  } else if (args.size() == 2 && args.accept("node")) {
    record.owner = take_primary(call, layout, "ERR Unknown node ").name;
    if (is_own && record.owner != own.name && call.db.stored().slots()->count(slot) != 0) {
      throw CommandError(
          fmt::format("ERR Can't assign hashslot {} to a different node while I still hold keys "
                      "for this hash slot.",
                      slot));
    }
  } else if (args.size() != 1 || !args.accept("stable")) {
    throw CommandError(
        "ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP");
  }
  record_slot(call, layout, slot, record);
  call.reply.ok();
}

enum class SlotList : uint8_t { kSlots, kRanges };

std::set<HashSlot> take_slots(Call& call, SlotList form) {
  if (form == SlotList::kRanges && call.args.size() % 2 != 0)
    throw CommandError(errors::wrong_arity(call.command.name));
  std::set<HashSlot> slots;
  while (!call.args.empty()) {
    const HashSlot first = take_slot(call.args);
    const HashSlot last = form == SlotList::kRanges ? take_slot(call.args) : first;
    if (first > last) {
      throw CommandError(
          fmt::format("ERR start slot number {} is greater than end slot number {}", first, last));
    }
    for (HashSlot slot = first; slot <= last; ++slot) {
      if (!slots.insert(slot).second)
        throw CommandError(fmt::format("ERR Slot {} specified multiple times", slot));
    }
  }
  return slots;
}

// Its own slots are no error, so that a script which sets up a one-node Redis Cluster still runs.
template <SlotList kForm>
void cluster_addslots(Call& call, Layout& layout, const Gate& gate) {
  const Shard& own = led_shard(layout, gate);
  const std::set<HashSlot> slots = take_slots(call, kForm);
  for (const HashSlot slot : slots) {
    if (layout.owner(slot) != nullptr && !layout.is_own(slot))
      throw CommandError(fmt::format("ERR Slot {} is already busy", slot));
  }
  for (const HashSlot slot : slots) {
    if (!layout.is_own(slot)) record_slot(call, layout, slot, {own.name, "", ""});
  }
  call.reply.ok();
}

template <SlotList kForm>
void cluster_delslots(Call& call, Layout& layout, const Gate& gate) {
  led_shard(layout, gate);
  const std::set<HashSlot> slots = take_slots(call, kForm);
  for (const HashSlot slot : slots) {
    if (layout.owner(slot) == nullptr)
      throw CommandError(fmt::format("ERR Slot {} is already unassigned", slot));
  }
  for (const HashSlot slot : slots) record_slot(call, layout, slot, {});
  call.reply.ok();
}

Job cluster_commit(Call& call, Layout& layout, ReplicationStream& stream) {
  require_cluster(call);
  const int64_t patience =
      call.args.integer_in(0, INT32_MAX, "ERR timeout is not an integer or out of range");
  co_await jobs::await_failover_safety(call, layout, stream, call.caller.written_offset,
                                       cluster::IfAllAreDown::kWait, patience);
  call.reply.ok();
}

void cluster_failover(Call& call, cluster::Promotion& promotion) {
  // Either way it is Sentinel that decides.
  const bool is_forced = call.args.accept("force") || call.args.accept("takeover");
  call.args.expect_end();
  promotion.begin(is_forced);
  call.reply.ok();
}

void cluster_bumpepoch(Call& call, const Layout& layout) {
  const Shard* own = layout.membership().own_shard();
  call.reply.status(fmt::format("STILL {}", own != nullptr ? own->epoch : 0));
}

void cluster_forget(Call& call, Layout& layout, Config& config) {
  const Shard& shard = take_primary(call, layout, "ERR Unknown node ");
  const std::string name = shard.name;
  if (&shard == layout.membership().own_shard() || config.cluster_shards.size() == 1)
    throw CommandError("ERR A node cannot forget its own shard, or the last one");
  for (HashSlot slot = 0; slot < kHashSlots; ++slot) {
    const SlotRecord record = layout.record_of(slot);
    if (record.owner == name || record.leaving_for == name || record.arriving_from == name)
      throw CommandError(fmt::format("ERR The shard {} still has a part in slot {}", name, slot));
  }
  std::erase_if(config.cluster_shards, [&](const ShardLine& line) { return line.name == name; });
  layout.refresh();
  call.reply.ok();
}

}  // namespace

Rows slot_moves() {
  using enum SlotList;
  // A paused transaction has been promised its slot, so these wait for it.
  constexpr unsigned kReassigns = kAdmin | kChangesAllKeys | kAnnounces | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"cluster|setslot", -4, kReassigns, kNoKeys, in_cluster<cluster_setslot>,
       "slot (IMPORTING node-id | MIGRATING node-id | NODE node-id | STABLE)",
       "Begins or ends a slot's move. A shard's name serves as its primary's id."},
      {"cluster|addslots", -3, kReassigns, kNoKeys, in_cluster<cluster_addslots<kSlots>>, "slot...",
       "Takes slots that have no owner."},
      {"cluster|addslotsrange", -4, kReassigns, kNoKeys, in_cluster<cluster_addslots<kRanges>>,
       "(first last)...", "The same, for ranges."},
      {"cluster|delslots", -3, kReassigns, kNoKeys, in_cluster<cluster_delslots<kSlots>>, "slot...",
       "Leaves slots without an owner."},
      {"cluster|delslotsrange", -4, kReassigns, kNoKeys, in_cluster<cluster_delslots<kRanges>>,
       "(first last)...", "The same, for ranges."},
      {"cluster|commit", 3, kAwaitsOthers | kNoScript, kNoKeys, with_parts<cluster_commit>,
       "timeout",
       "Waits until this connection's writes would survive a failover. MIGRATE sends it. Venn's "
       "own.",
       "+@blocking +@keyspace"},
      {"cluster|failover", -2, kAdmin | kStale | kNoScript, kNoKeys, in_cluster<cluster_failover>,
       "[FORCE | TAKEOVER]", "Has this replica lead its shard, once it has every write."},
      {"cluster|bumpepoch", 2, kAdmin | kStale, kNoKeys, in_cluster<cluster_bumpepoch>, "",
       "Answers STILL, for redis-cli: each slot has an epoch of its own."},
      {"cluster|forget", 3, kAdmin | kStale | kNoScript, kNoKeys, in_cluster<cluster_forget>,
       "shard", "Drops the cluster-shard line of a shard that has no slots."},
      {"slotrecord", -5, kReassigns | kUnlisted, kNoKeys, with_parts<apply_slot_record>, "", ""},
  });
  return kRows;
}

}  // namespace venn::families
