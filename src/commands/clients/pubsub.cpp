#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"
#include "venn/core/glob.h"

namespace venn::families {
namespace {

void confirm(Call& call, std::optional<std::string_view> name) {
  call.reply.push(3);
  call.reply.bulk(call.command.name);
  call.reply.bulk_or_null(name);
  call.reply.integer(call.caller.subscriptions.size());
}

template <Channels::Kind kKind>
void subscribe(Call& call, Session& session, Channels& channels) {
  for (const std::string_view name : call.args.rest()) {
    channels.subscribe(session.outbox, kKind, std::string(name));
    confirm(call, name);
  }
}

template <Channels::Kind kKind>
void unsubscribe(Call& call, Session& session, Channels& channels) {
  const Texts given = call.args.rest();
  const auto& current = Channels::subscriptions(call.caller, kKind);
  std::vector<std::string> names(given.begin(), given.end());
  if (names.empty()) names.assign(current.begin(), current.end());
  if (names.empty()) confirm(call, {});
  for (const std::string& name : names) {
    channels.unsubscribe(session.outbox, kKind, name);
    confirm(call, name);
  }
}

void publish(Call& call, Channels& channels, Journal& journal) {
  const auto channel = call.args.next();
  const auto message = call.args.next();
  call.reply.integer(channels.publish(channel, message));
  // Replicas' subscribers hear it too, but it is not data, so it bypasses the log.
  journal.announce(call.request);
}

void pubsub_channels(Call& call, const Channels& channels) {
  const std::string_view pattern = call.args.empty() ? "*" : call.args.next();
  if (!call.args.empty())
    throw CommandError(errors::bad_subcommand_form("PUBSUB", call.request[1]));
  const uint64_t start = call.reply.position();
  size_t count = 0;
  for (const auto& [name, listeners] : channels.listeners(Channels::Kind::kChannel)) {
    if (pattern != "*" && !glob_matches(pattern, name)) continue;
    call.reply.bulk(name);
    ++count;
  }
  call.reply.array_at(start, count);
}

void pubsub_numsub(Call& call, const Channels& channels) {
  const auto& listeners = channels.listeners(Channels::Kind::kChannel);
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
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"subscribe", -2, kOnChannels, kNoKeys, with_parts<subscribe<kChannel>>, "channel...",
       "Listens to channels."},
      {"psubscribe", -2, kOnChannels | kChannelPatterns, kNoKeys, with_parts<subscribe<kPattern>>,
       "pattern...", "Listens to the channels that match patterns."},
      {"unsubscribe", -1, kOnChannels, kNoKeys, with_parts<unsubscribe<kChannel>>, "[channel...]",
       "Stops listening to these channels, or to all."},
      {"punsubscribe", -1, kOnChannels | kChannelPatterns, kNoKeys,
       with_parts<unsubscribe<kPattern>>, "[pattern...]",
       "Stops listening to these patterns, or to all."},
      {"publish", 3, kFast | kStale | kChannelAt1, kNoKeys, with_parts<publish>, "channel message",
       "Sends a message, and counts those who get it here."},
      {"pubsub", -2, 0, kNoKeys, {}, "", "Shows who is listening."},
      {"pubsub|channels", -2, kStale, kNoKeys, with_parts<pubsub_channels>, "[pattern]",
       "Lists the channels that have listeners."},
      {"pubsub|numsub", -2, kStale, kNoKeys, with_parts<pubsub_numsub>, "[channel...]",
       "Counts each channel's listeners."},
      {"pubsub|numpat", 2, kStale, kNoKeys, with_parts<pubsub_numpat>, "",
       "Counts the patterns that have listeners."},
  });
  return kRows;
}

}  // namespace venn::families
