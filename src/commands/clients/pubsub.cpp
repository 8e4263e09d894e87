#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"
#include "venn/core/glob.h"

namespace venn::families {
namespace {

// It is a message more than a reply, so it arrives even while replies are off.
void confirm(Call& call, Session& session, Channels::Kind kind,
             std::optional<std::string_view> name) {
  const std::string bytes = Channels::confirmation(call.caller, kind, call.command.name, name);
  const bool is_reply_dropped = session.replies_to_drop != 0 && call.caller.reads_replies();
  is_reply_dropped ? session.outbox.send(bytes) : call.caller.output.append(bytes);
}

template <Channels::Kind kKind>
void subscribe(Call& call, Session& session, Channels& channels) {
  for (const std::string_view name : call.args.rest()) {
    channels.subscribe(session.outbox, kKind, std::string(name));
    confirm(call, session, kKind, name);
  }
}

template <Channels::Kind kKind>
void unsubscribe(Call& call, Session& session, Channels& channels) {
  const Texts given = call.args.rest();
  const auto& current = Channels::subscriptions(call.caller, kKind);
  std::vector<std::string> names(given.begin(), given.end());
  if (names.empty()) names.assign(current.begin(), current.end());
  if (names.empty()) confirm(call, session, kKind, {});
  for (const std::string& name : names) {
    channels.unsubscribe(session.outbox, kKind, name);
    confirm(call, session, kKind, name);
  }
}

// Replicas' subscribers hear a message too, but it is not data, so it bypasses the log.
void publish(Call& call, const Channels& channels, Journal& journal, cluster::Relay& relay) {
  const auto channel = call.args.next();
  const auto message = call.args.next();
  const bool comes_back = !call.caller.applies_effects() && relay.spread(channel, message);
  call.reply.integer(comes_back ? channels.audience(channel) : channels.publish(channel, message));
  journal.announce(call.request);
}

void spublish(Call& call, const Channels& channels, Journal& journal, cluster::Relay& relay) {
  const auto channel = call.args.next();
  const auto message = call.args.next();
  if (!call.caller.applies_effects() && relay.spread_in_shard(channel, message)) {
    const auto& listeners = channels.listeners(Channels::Kind::kShardChannel);
    const auto found = listeners.find(channel);
    call.reply.integer(found == listeners.end() ? 0 : found->second.size());
    return;
  }
  call.reply.integer(channels.publish_to_shard(channel, message));
  journal.announce(call.request);
}

template <Channels::Kind kKind>
void pubsub_channels(Call& call, const Channels& channels) {
  const std::string_view pattern = call.args.empty() ? "*" : call.args.next();
  if (!call.args.empty())
    throw CommandError(errors::bad_subcommand_form("PUBSUB", call.request[1]));
  const uint64_t start = call.reply.position();
  size_t count = 0;
  for (const auto& [name, listeners] : channels.listeners(kKind)) {
    if (pattern != "*" && !glob_matches(pattern, name)) continue;
    if (const auto key = Notifier::key_in_channel(name); key && !call.caller.may_see(*key))
      continue;
    call.reply.bulk(name);
    ++count;
  }
  call.reply.array_at(start, count);
}

template <Channels::Kind kKind>
void pubsub_numsub(Call& call, const Channels& channels) {
  const auto& listeners = channels.listeners(kKind);
  call.reply.array(2 * call.args.size());
  for (const std::string_view name : call.args.rest()) {
    const auto found = listeners.find(name);
    call.reply.field(name, found == listeners.end() ? 0 : std::ssize(found->second));
  }
}

void pubsub_numpat(Call& call, const Channels& channels) {
  call.reply.integer(channels.listeners(Channels::Kind::kPattern).size());
}

}  // namespace

Rows pubsub() {
  using enum Channels::Kind;
  constexpr unsigned kOnChannels = kSubscribed | kStale | kWhileLoading | kNoScript | kEveryChannel;
  constexpr unsigned kLeaves = kOnChannels | kLeavesChannels;
  constexpr unsigned kPublishes = kAnnounces | kFast | kStale | kWhileLoading | kChannelAt1;
  constexpr unsigned kReports = kStale | kWhileLoading;
  constexpr KeyPositions kInSlot{.routing = Routing::kByChannels};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"subscribe", -2, kOnChannels, kNoKeys, with_parts<subscribe<kChannel>>, "channel...",
       "Listens to channels."},
      {"psubscribe", -2, kOnChannels | kChannelPatterns, kNoKeys, with_parts<subscribe<kPattern>>,
       "pattern...", "Listens to the channels that match patterns."},
      {"unsubscribe", -1, kLeaves, kNoKeys, with_parts<unsubscribe<kChannel>>, "[channel...]",
       "Stops listening to these channels, or to all."},
      {"punsubscribe", -1, kLeaves | kChannelPatterns, kNoKeys, with_parts<unsubscribe<kPattern>>,
       "[pattern...]", "Stops listening to these patterns, or to all."},
      {"publish", 3, kPublishes, kNoKeys, with_parts<publish>, "channel message",
       "Sends a message, and counts those who get it here."},
      {"ssubscribe", -2, kOnChannels, kInSlot, with_parts<subscribe<kShardChannel>>, "channel...",
       "Listens to shard channels, which are apart from the others."},
      {"sunsubscribe", -1, kLeaves, kInSlot, with_parts<unsubscribe<kShardChannel>>, "[channel...]",
       "Stops listening to these shard channels, or to all."},
      {"spublish", 3, kPublishes, kInSlot, with_parts<spublish>, "channel message",
       "Sends a message on a shard channel."},
      {"pubsub", -2, 0, kNoKeys, {}, "", "Shows who is listening.", "-@pubsub"},
      {"pubsub|channels", -2, kReports, kNoKeys, with_parts<pubsub_channels<kChannel>>, "[pattern]",
       "Lists the channels that have listeners."},
      {"pubsub|numsub", -2, kReports, kNoKeys, with_parts<pubsub_numsub<kChannel>>, "[channel...]",
       "Counts each channel's listeners."},
      {"pubsub|numpat", 2, kReports, kNoKeys, with_parts<pubsub_numpat>, "",
       "Counts the patterns that have listeners."},
      {"pubsub|shardchannels", -2, kReports, kNoKeys, with_parts<pubsub_channels<kShardChannel>>,
       "[pattern]", "Lists the shard channels that have listeners."},
      {"pubsub|shardnumsub", -2, kReports, kNoKeys, with_parts<pubsub_numsub<kShardChannel>>,
       "[channel...]", "Counts each shard channel's listeners."},
  });
  return kRows;
}

}  // namespace venn::families
