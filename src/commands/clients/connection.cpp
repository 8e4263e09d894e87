#include "venn/commands/clients/labels.h"
#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

void auth(Call& call, access::Users& users) {
  if (call.args.size() > 2) throw CommandError(errors::kSyntax);
  if (call.args.size() == 1 && users.default_user().profile().passwords().accepts_any()) {
    throw CommandError(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  const std::string_view user = call.args.size() == 2 ? call.args.next() : access::kDefaultUser;
  users.sign_in(call.caller, user, call.args.next(), call.request[0]);
  call.reply.ok();
}

void describe_server(Call& call, const ServerRole& role) {
  Reply& reply = call.reply;
  reply.map(7);
  reply.field("server", "redis");
  reply.field("version", kRedisVersion);
  reply.field("proto", reply.protocol());
  reply.field("id", static_cast<int64_t>(call.caller.id));
  reply.field("mode", mode_name(call.config));
  reply.field("role", role.is_replica() ? "replica" : "master");
  reply.bulk("modules");
  reply.array(0);
}

void hello(Call& call, const ServerRole& role, access::Users& users) {
  Arguments& args = call.args;
  const int64_t protocol =
      args.empty() ? call.reply.protocol()
                   : args.integer("ERR Protocol version is not an integer or out of range");
  if (protocol != 2 && protocol != 3) throw CommandError("NOPROTO unsupported protocol version");
  Texts credentials;
  std::optional<std::string_view> name;
  while (!args.empty()) {
    if (args.size() >= 3 && args.accept("auth")) {
      credentials = args.take(2);
    } else if (args.size() >= 2 && args.accept("setname")) {
      name = checked_label(args.next());
    } else {
      throw CommandError("ERR Syntax error in HELLO option '" + std::string(args.next()) + "'");
    }
  }
  if (!credentials.empty())
    users.sign_in(call.caller, credentials[0], credentials[1], call.request[0]);
  if (call.caller.needs_auth()) throw CommandError(errors::kHelloBeforeAuth);
  if (name) call.caller.name = *name;
  call.reply.set_protocol(static_cast<int>(protocol));
  describe_server(call, role);
}

void ping(Call& call) {
  if (call.args.size() > 1) throw CommandError(errors::wrong_arity("ping"));
  if (call.caller.only_listens()) {
    call.reply.array(2);
    call.reply.bulk("pong");
    call.reply.bulk(call.args.empty() ? "" : call.args.next());
  } else {
    call.args.empty() ? call.reply.status("PONG") : call.reply.bulk(call.args.next());
  }
}

void echo(Call& call) { call.reply.bulk(call.args.next()); }

void select_database(Call& call) {
  call.caller.db = &call.database(call.args.next()).stored();
  call.reply.ok();
}

void quit(Call& call, Session& session) {
  call.reply.ok();
  session.outbox.close_after_sending();
}

void reset(Call& call, Session& session, const Clients& clients, Channels& channels,
           Tracker& tracker, Observers& observers) {
  Caller& caller = call.caller;
  if (caller.role == Role::kMonitor) caller.role = Role::kClient;
  if (caller.role != Role::kClient)
    throw CommandError("ERR can only reset normal client connections");
  observers.monitors.erase(&session.outbox);
  channels.unsubscribe_all(session.outbox);
  caller.end_transaction();
  caller.db = &call.context.keyspace[0];
  caller.name.clear();
  tracker.stop(caller.id);
  caller.is_no_touch = caller.reads_from_replica = session.is_spared = false;
  session.replies_to_drop = 0;
  clients.sign_out(caller);
  call.reply.set_protocol(2);
  call.reply.status("RESET");
}

// A web page made a browser send this. What follows could be a valid command.
void drop_browser(Call& call, Session& session, Log& log) {
  log.warning("Closing client " + call.caller.peer.address +
              ": it speaks HTTP, as in a cross-protocol attack");
  session.outbox.close();
}

// These err on the side of hiding, since a malformed command can hold a password anywhere.
bool is_argument(Texts /*request*/, size_t at) { return at > 0; }

bool follows_auth(Texts request, size_t at) {
  return (at > 1 && is_word(request[at - 1], "auth")) ||
         (at > 2 && is_word(request[at - 2], "auth"));
}

}  // namespace

Rows connection() {
  constexpr unsigned kGreeting = kWhileBusy | kNoAuth | kStale | kWhileLoading | kFast | kNoScript;
  constexpr unsigned kHttp = kGreeting | kSubscribed | kUnqueued | kUnlisted;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"auth", -2, kGreeting, kNoKeys, with_parts<auth>, "[username] password",
       "Signs in as a user, or as the default one.", "", is_argument},
      {"hello", -1, kGreeting, kNoKeys, with_parts<hello>,
       "[protover [AUTH username password] [SETNAME name]]",
       "Chooses RESP2 or RESP3, and describes the server.", "", follows_auth},
      {"ping", -1, kFast | kHealthCheck | kSubscribed, kNoKeys, ping, "[message]",
       "Answers PONG, or the message."},
      {"echo", 2, kFast | kStale | kWhileLoading, kNoKeys, echo, "message",
       "Answers with the message."},
      {"select", 2, kFast | kStale | kWhileLoading, kNoKeys,
       limited_in_cluster<select_database, allow_only_database_zero>, "db",
       "Chooses this connection's database."},
      {"quit", -1, kGreeting | kSubscribed | kUnqueued, kNoKeys, with_parts<quit>, "",
       "Closes the connection."},
      {"reset", 1, kGreeting | kSubscribed | kUnqueued, kNoKeys, with_parts<reset>, "",
       "Makes the connection as new."},
      {"post", -1, kHttp, kNoKeys, with_parts<drop_browser>, "", ""},
      {"host:", -1, kHttp, kNoKeys, with_parts<drop_browser>, "", ""},
  });
  return kRows;
}

}  // namespace venn::families
