#include "venn/commands/engine.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"
#include "venn/core/glob.h"

namespace venn::families {
namespace {

void confirm(Call& call, std::optional<std::string_view> name) {
  call.reply.push(3);
  call.reply.bulk(call.command.name);
  call.reply.bulk_or_null(name);
  call.reply.integer(call.session.subscriptions());
}

template <Channels::Kind kKind>
void subscribe(Call& call) {
  for (const std::string_view name : call.args.rest()) {
    call.engine.channels.subscribe(call.session, kKind, std::string(name));
    confirm(call, name);
  }
}

template <Channels::Kind kKind>
void unsubscribe(Call& call) {
  const Texts given = call.args.rest();
  const auto& current = Channels::subscriptions(call.session, kKind);
  std::vector<std::string> names(given.begin(), given.end());
  if (names.empty()) names.assign(current.begin(), current.end());
  if (names.empty()) confirm(call, {});
  for (const std::string& name : names) {
    call.engine.channels.unsubscribe(call.session, kKind, name);
    confirm(call, name);
  }
}

void publish(Call& call) {
  const auto channel = call.args.next();
  const auto message = call.args.next();
  call.reply.integer(call.engine.channels.publish(channel, message));
  // Replicas' subscribers hear it too, but it is not data, so it bypasses the log.
  if (call.engine.stream.takes_own_effects()) call.engine.journal.announce(call.request);
}

void pubsub_channels(Call& call) {
  const std::string_view pattern = call.args.empty() ? "*" : call.args.next();
  if (!call.args.empty())
    throw CommandError(errors::bad_subcommand_form("PUBSUB", call.request[1]));
  const uint64_t start = call.reply.position();
  size_t count = 0;
  for (const auto& [name, sessions] : call.engine.channels.listeners(Channels::Kind::kChannel)) {
    if (pattern != "*" && !glob_matches(pattern, name)) continue;
    call.reply.bulk(name);
    ++count;
  }
  call.reply.array_at(start, count);
}

void pubsub_numsub(Call& call) {
  const auto& listeners = call.engine.channels.listeners(Channels::Kind::kChannel);
  call.reply.array(2 * call.args.size());
  for (const std::string_view name : call.args.rest()) {
    const auto found = listeners.find(name);
    call.reply.field(name, found == listeners.end() ? 0 : std::ssize(found->second));
  }
}

void pubsub_numpat(Call& call) {
  call.reply.integer(call.engine.channels.listeners(Channels::Kind::kPattern).size());
}

}  // namespace

Rows pubsub() {
  using enum Channels::Kind;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"subscribe", -2, kSubscribed | kStale, kNoKeys, subscribe<kChannel>, "channel...",
       "Listens to channels."},
      {"psubscribe", -2, kSubscribed | kStale, kNoKeys, subscribe<kPattern>, "pattern...",
       "Listens to the channels that match patterns."},
      {"unsubscribe", -1, kSubscribed | kStale, kNoKeys, unsubscribe<kChannel>, "[channel...]",
       "Stops listening to these channels, or to all."},
      {"punsubscribe", -1, kSubscribed | kStale, kNoKeys, unsubscribe<kPattern>, "[pattern...]",
       "Stops listening to these patterns, or to all."},
      {"publish", 3, kFast | kStale, kNoKeys, publish, "channel message",
       "Sends a message, and counts those who get it here."},
      {"pubsub", -2, 0, kNoKeys, {}, "", "Shows who is listening."},
      {"pubsub|channels", -2, kStale, kNoKeys, pubsub_channels, "[pattern]",
       "Lists the channels that have listeners."},
      {"pubsub|numsub", -2, kStale, kNoKeys, pubsub_numsub, "[channel...]",
       "Counts each channel's listeners."},
      {"pubsub|numpat", 2, kStale, kNoKeys, pubsub_numpat, "",
       "Counts the patterns that have listeners."},
  });
  return kRows;
}

}  // namespace venn::families
