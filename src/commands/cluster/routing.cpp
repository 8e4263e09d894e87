#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"

namespace venn::families {
namespace {

template <bool kIsAllowed>
void set_replica_reads(Call& call) {
  require_cluster(call);
  call.caller.reads_from_replica = kIsAllowed;
  call.reply.ok();
}

void asking(Call& call) {
  require_cluster(call);
  call.caller.asking = 2;  // this request, and the next
  call.reply.ok();
}

void cluster_keyslot(Call& call) {
  require_cluster(call);
  call.reply.integer(slot_of(call.args.next()));
}

void cluster_countkeysinslot(Call& call) {
  require_cluster(call);
  const auto slot = parse_slot(Decimal(call.args.integer()).text());
  if (!slot) throw CommandError("ERR Invalid slot");
  call.reply.integer(call.db.stored().slots()->count(*slot));
}

void cluster_getkeysinslot(Call& call) {
  require_cluster(call);
  const auto slot = parse_slot(Decimal(call.args.integer()).text());
  const int64_t most = call.args.integer();
  if (!slot || most < 0) throw CommandError("ERR Invalid slot or number of keys");
  const auto is_visible = [&](std::string_view key) { return call.caller.may_see(key); };
  call.reply.bulks(call.db.stored().slots()->list(*slot, static_cast<size_t>(most),
                                                  call.db.stored().keys(), is_visible));
}

void cluster_relay(Call& call, const Channels& channels, Journal& journal) {
  require_cluster(call);
  const auto channel = call.args.next();
  const auto message = call.args.next();
  const bool is_sharded = call.args.accept("shard");
  call.args.expect_end();
  call.reply.integer(is_sharded ? channels.publish_to_shard(channel, message)
                                : channels.publish(channel, message));
  journal.announce(
      std::to_array<std::string_view>({is_sharded ? "SPUBLISH" : "PUBLISH", channel, message}));
}

}  // namespace

Rows cluster_routing() {
  constexpr unsigned kOnConnection = kFast | kStale | kWhileLoading;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"cluster|keyslot", 3, kStale | kWhileLoading, kNoKeys, cluster_keyslot, "name",
       "Gives a key's slot."},
      {"cluster|countkeysinslot", 3, kStale | kSeesAllKeys, kNoKeys, cluster_countkeysinslot,
       "slot", "Counts this node's keys in a slot."},
      {"cluster|getkeysinslot", 4, kStale | kSeesAllKeys, kNoKeys, cluster_getkeysinslot,
       "slot count", "Lists up to that many of them."},
      {"cluster|relay", -4, kAdmin | kAnnounces | kStale | kNoScript | kWhileLoading, kNoKeys,
       with_parts<cluster_relay>, "name message [SHARD]",
       "Publishes on that channel in this shard alone. Nodes send it to each other. Venn's own."},
      {"readonly", 1, kOnConnection, kNoKeys, set_replica_reads<true>, "",
       "Lets a replica serve this connection's reads.", "+@connection"},
      {"readwrite", 1, kOnConnection, kNoKeys, set_replica_reads<false>, "", "Undoes READONLY.",
       "+@connection"},
      {"asking", 1, kFast | kStale, kNoKeys, asking, "",
       "Lets the next command or transaction use a slot that is arriving.", "+@connection"},
  });
  return kRows;
}

}  // namespace venn::families
