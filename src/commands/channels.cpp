#include "venn/commands/channels.h"

#include "venn/commands/session.h"
#include "venn/core/glob.h"

namespace venn {
namespace {

size_t deliver(const std::set<Session*>& sessions, std::initializer_list<std::string_view> words) {
  std::string bytes;
  encode_request(bytes, words);
  for (Session* session : sessions) {
    bytes[0] = session->reply.protocol() == 3 ? '>' : '*';
    session->push(bytes);
  }
  return sessions.size();
}

}  // namespace

std::set<std::string, std::less<>>& Channels::subscriptions(Session& session, Kind kind) {
  return kind == Kind::kChannel ? session.channels : session.patterns;
}

void Channels::subscribe(Session& session, Kind kind, const std::string& name) {
  subscriptions(session, kind).insert(name);
  listeners_of(kind)[name].insert(&session);
}

void Channels::unsubscribe(Session& session, Kind kind, const std::string& name) {
  if (subscriptions(session, kind).erase(name) == 0) return;
  const auto found = listeners_of(kind).find(name);
  found->second.erase(&session);
  if (found->second.empty()) listeners_of(kind).erase(found);
}

void Channels::unsubscribe_all(Session& session) {
  for (const Kind kind : {Kind::kChannel, Kind::kPattern}) {
    for (const std::string& name : std::set(subscriptions(session, kind)))
      unsubscribe(session, kind, name);
  }
}

size_t Channels::publish(std::string_view channel, std::string_view message) {
  const auto found = channels_.find(channel);
  size_t count =
      found == channels_.end() ? 0 : deliver(found->second, {"message", channel, message});
  for (const auto& [pattern, sessions] : patterns_) {
    if (glob_matches(pattern, channel))
      count += deliver(sessions, {"pmessage", pattern, channel, message});
  }
  return count;
}

}  // namespace venn
