#include "venn/engine/clients/channels.h"

#include <fmt/format.h>

#include "venn/core/glob.h"
#include "venn/resp/request_parser.h"

namespace venn {
namespace {

size_t deliver(const std::set<Outbox*>& listeners, std::initializer_list<std::string_view> words) {
  std::string bytes;
  encode_request(bytes, words);
  for (Outbox* listener : listeners) {
    bytes[0] = listener->caller().reply.protocol() == 3 ? '>' : '*';
    listener->send_at_once(bytes);
  }
  return listeners.size();
}

}  // namespace

Subscriptions::Names& Channels::subscriptions(Caller& caller, Kind kind) {
  if (kind == Kind::kShardChannel) return caller.subscriptions.shard_channels;
  return kind == Kind::kChannel ? caller.subscriptions.channels : caller.subscriptions.patterns;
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
    const Caller& caller = listener->caller();
    listener->send_at_once(fmt::format("{}3\r\n$12\r\nsunsubscribe\r\n${}\r\n{}\r\n:{}\r\n",
                                       caller.reply.protocol() == 3 ? '>' : '*', name.size(), name,
                                       caller.subscriptions.shard_channels.size()));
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

size_t Channels::publish(std::string_view channel, std::string_view message) const {
  const Listeners& channels = listeners(Kind::kChannel);
  const auto found = channels.find(channel);
  size_t count =
      found == channels.end() ? 0 : deliver(found->second, {"message", channel, message});
  for (const auto& [pattern, outboxes] : listeners(Kind::kPattern)) {
    if (glob_matches(pattern, channel))
      count += deliver(outboxes, {"pmessage", pattern, channel, message});
  }
  return count;
}

size_t Channels::publish_to_shard(std::string_view channel, std::string_view message) const {
  const Listeners& channels = listeners(Kind::kShardChannel);
  const auto found = channels.find(channel);
  return found == channels.end() ? 0 : deliver(found->second, {"smessage", channel, message});
}

}  // namespace venn
