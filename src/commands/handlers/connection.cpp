#include "venn/commands/client_name.h"
#include "venn/commands/engine.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"

namespace venn::families {
namespace {

// The time taken depends on the guess's length alone.
bool is_password(std::string_view guess, std::string_view secret) {
  volatile size_t difference = guess.size() ^ secret.size();
  for (size_t i = 0; i < guess.size(); ++i)
    difference = difference | static_cast<uint8_t>(guess[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

void authenticate(Call& call, std::string_view user, std::string_view password) {
  const std::string& secret = call.config.requirepass;
  if ((!secret.empty() && !is_password(password, secret)) || user != "default")
    throw CommandError(errors::kWrongPassword);
  call.session.is_authenticated = true;
}

void auth(Call& call) {
  if (call.args.size() > 2) throw CommandError(errors::kSyntax);
  if (call.args.size() == 1 && call.config.requirepass.empty()) {
    throw CommandError(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  const std::string_view user = call.args.size() == 2 ? call.args.next() : "default";
  authenticate(call, user, call.args.next());
  call.reply.ok();
}

void describe_server(Call& call) {
  Reply& reply = call.reply;
  reply.map(7);
  reply.field("server", "redis");
  reply.field("version", kRedisVersion);
  reply.field("proto", reply.protocol());
  reply.field("id", static_cast<int64_t>(call.session.id));
  reply.field("mode", "standalone");
  reply.field("role", call.config.replicaof ? "replica" : "master");
  reply.bulk("modules");
  reply.array(0);
}

void hello(Call& call) {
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
  if (!credentials.empty()) authenticate(call, credentials[0], credentials[1]);
  if (call.session.needs_auth()) throw CommandError(errors::kHelloBeforeAuth);
  if (name) call.session.name = *name;
  call.reply.set_protocol(static_cast<int>(protocol));
  describe_server(call);
}

void ping(Call& call) {
  if (call.args.size() > 1) throw CommandError(errors::wrong_arity("ping"));
  if (call.session.subscriptions() > 0 && call.reply.protocol() == 2) {
    call.reply.array(2);
    call.reply.bulk("pong");
    call.reply.bulk(call.args.empty() ? "" : call.args.next());
  } else {
    call.args.empty() ? call.reply.status("PONG") : call.reply.bulk(call.args.next());
  }
}

void echo(Call& call) { call.reply.bulk(call.args.next()); }

void select_database(Call& call) {
  call.session.db = &call.database(call.args.next());
  call.reply.ok();
}

void quit(Call& call) {
  call.reply.ok();
  call.session.close_after_reply();
}

void reset(Call& call) {
  Session& session = call.session;
  if (session.role == Role::kMonitor) session.role = Role::kClient;
  if (session.role != Role::kClient)
    throw CommandError("ERR can only reset normal client connections");
  call.engine.observers.monitors.erase(&session);
  call.engine.channels.unsubscribe_all(session);
  session.end_transaction();
  session.db = &call.engine.keyspace[0];
  session.name.clear();
  session.is_authenticated = call.config.requirepass.empty();
  call.reply.set_protocol(2);
  call.reply.status("RESET");
}

}  // namespace

Rows connection() {
  constexpr unsigned kGreeting = kNoAuth | kStale | kFast;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"auth", -2, kGreeting, kNoKeys, auth, "[username] password",
       "Gives the password. The only user is default."},
      {"hello", -1, kGreeting, kNoKeys, hello, "[protover [AUTH username password] [SETNAME name]]",
       "Chooses RESP2 or RESP3, and describes the server."},
      {"ping", -1, kFast | kHealthCheck | kSubscribed, kNoKeys, ping, "[message]",
       "Answers PONG, or the message."},
      {"echo", 2, kFast | kStale, kNoKeys, echo, "message", "Answers with the message."},
      {"select", 2, kFast | kStale, kNoKeys, select_database, "db",
       "Chooses this connection's database."},
      {"quit", -1, kGreeting | kSubscribed | kUnqueued, kNoKeys, quit, "",
       "Closes the connection."},
      {"reset", 1, kGreeting | kSubscribed | kUnqueued, kNoKeys, reset, "",
       "Makes the connection as new."},
  });
  return kRows;
}

}  // namespace venn::families
