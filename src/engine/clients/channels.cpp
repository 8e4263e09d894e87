#include "venn/engine/clients/channels.h"

#include <fmt/format.h>

#include "venn/core/glob.h"
#include "venn/resp/messages.h"
#include "venn/resp/request_parser.h"

namespace venn {
namespace {

bool may_know(const Caller& caller, const Channels::Subject& subject) {
  return subject.names_members ? caller.may_read(subject.key) : caller.may_see(subject.key);
}

size_t deliver(const std::set<Outbox*>& listeners, std::initializer_list<std::string_view> words,
               std::optional<Channels::Subject> subject = {}) {
  std::string bytes;
  encode_request(bytes, words);
  size_t count = 0;
  for (Outbox* listener : listeners) {
    if (subject && !may_know(listener->caller(), *subject)) continue;
    mark_as_push(bytes, listener->caller().reply.protocol());
    listener->send_at_once(bytes);
    ++count;
  }
  return count;
}

}  // namespace

Subscriptions::Names& Channels::subscriptions(Caller& caller, Kind kind) {
  if (kind == Kind::kShardChannel) return caller.subscriptions.shard_channels;
  return kind == Kind::kChannel ? caller.subscriptions.channels : caller.subscriptions.patterns;
}

std::string Channels::confirmation(const Caller& caller, Kind kind, std::string_view verb,
                                   std::optional<std::string_view> name) {
  const size_t sharded = caller.subscriptions.shard_channels.size();
  const size_t count =
      kind == Kind::kShardChannel ? sharded : caller.subscriptions.size() - sharded;
  return encode_reply(caller.reply.protocol(), [&](Reply& reply) {
    reply.push(3);
    reply.bulk(verb);
    reply.bulk_or_null(name);
    reply.integer(count);
  });
}

void Channels::subscribe(Outbox& listener, Kind kind, const std::string& name) {
  subscriptions(listener.caller(), kind).insert(name);
  listeners_of(kind)[name].insert(&listener);
}

void Channels::unsubscribe(Outbox& listener, Kind kind, const std::string& name) {
  if (subscriptions(listener.caller(), kind).erase(name) == 0) return;
  const auto found = listeners_of(kind).find(name);
  found->second.erase(&listener);
  if (found->second.empty()) listeners_of(kind).erase(found);
}

void Channels::unsubscribe_all(Outbox& listener) {
  for (const Kind kind : {Kind::kChannel, Kind::kPattern, Kind::kShardChannel}) {
    for (const std::string& name : std::set(subscriptions(listener.caller(), kind)))
      unsubscribe(listener, kind, name);
  }
}

void Channels::close_shard_channel(const std::string& name) {
  for (Outbox* listener : std::set(listeners(Kind::kShardChannel).at(name))) {
    unsubscribe(*listener, Kind::kShardChannel, name);
    listener->send_at_once(
        confirmation(listener->caller(), Kind::kShardChannel, "sunsubscribe", name));
  }
}

size_t Channels::audience(std::string_view channel) const {
  const Listeners& channels = listeners(Kind::kChannel);
  const auto found = channels.find(channel);
  size_t count = found == channels.end() ? 0 : found->second.size();
  for (const auto& [pattern, outboxes] : listeners(Kind::kPattern))
    count += glob_matches(pattern, channel) ? outboxes.size() : 0;
  return count;
}

size_t Channels::publish(std::string_view channel, std::string_view message,
                         std::optional<Subject> subject) const {
  const Listeners& channels = listeners(Kind::kChannel);
  const auto found = channels.find(channel);
  size_t count =
      found == channels.end() ? 0 : deliver(found->second, {"message", channel, message}, subject);
  for (const auto& [pattern, outboxes] : listeners(Kind::kPattern)) {
    if (glob_matches(pattern, channel))
      count += deliver(outboxes, {"pmessage", pattern, channel, message}, subject);
  }
  return count;
}

size_t Channels::publish_to_shard(std::string_view channel, std::string_view message) const {
  const Listeners& channels = listeners(Kind::kShardChannel);
  const auto found = channels.find(channel);
  return found == channels.end() ? 0 : deliver(found->second, {"smessage", channel, message});
}

}  // namespace venn
