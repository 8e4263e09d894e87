#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"
#include "venn/storage/staged_file.h"

namespace venn::families {
namespace {

using access::DenialLog;
using access::Users;

void write_words(Reply& reply, const Words& words) {
  for (const std::string& word : words) reply.bulk(word);
}

void allow_one_argument(const Call& call) {
  if (call.args.size() > 1) throw CommandError(errors::bad_subcommand_form("ACL", call.request[1]));
}

void acl_setuser(Call& call, Users& users) {
  const auto name = call.args.next();
  if (const auto fault = access::fault_in_name(name); !fault.empty())
    throw CommandError(fmt::format("ERR {}", fault));
  try {
    users.change(name, call.args.rest(), call.caller);
  } catch (const access::ProfileError& error) {
    const std::string_view rule = std::string_view(error.rule).substr(0, error.rule.find('\0'));
    throw CommandError(
        error.is_unclosed_selector
            ? fmt::format("ERR Unmatched parenthesis in acl selector starting at '{}'.", rule)
            : fmt::format("ERR Error in ACL SETUSER modifier '{}': {}", rule, error.what()));
  }
  call.reply.ok();
}

void acl_deluser(Call& call, Users& users) {
  call.reply.integer(users.remove(call.args.rest(), call.caller));
}

void write_selector(Reply& reply, const access::Selector& selector) {
  const auto joined = [](const Words& rules) { return fmt::format("{}", fmt::join(rules, " ")); };
  reply.field("commands", joined(selector.commands.rules()));
  reply.field("keys", joined(selector.keys.rules()));
  reply.field("channels", joined(selector.channels.rules()));
}

void acl_getuser(Call& call, const Users& users) {
  Reply& reply = call.reply;
  const access::Account* account = users.find(call.args.next());
  if (account == nullptr) {
    reply.null();
    return;
  }
  const access::Profile& profile = account->profile();
  const Words flags = profile.flags();
  const Words hashes = profile.passwords().hashes();
  const std::span selectors = profile.selectors();
  reply.map(6);
  reply.bulk("flags");
  reply.set(flags.size());
  write_words(reply, flags);
  reply.bulk("passwords");
  reply.array(hashes.size());
  write_words(reply, hashes);
  write_selector(reply, selectors[0]);
  reply.bulk("selectors");
  reply.array(selectors.size() - 1);
  for (const access::Selector& selector : selectors.subspan(1)) {
    reply.map(3);
    write_selector(reply, selector);
  }
}

void acl_list(Call& call, const Users& users) {
  call.reply.array(users.all().size());
  for (const auto& [name, account] : users.all())
    call.reply.bulk(access::user_line(name, account->profile()));
}

void acl_users(Call& call, const Users& users) {
  call.reply.array(users.all().size());
  for (const auto& [name, account] : users.all()) call.reply.bulk(name);
}

void acl_whoami(Call& call) {
  call.caller.user == nullptr ? call.reply.null() : call.reply.bulk(call.caller.user->name());
}

void acl_cat(Call& call, const CommandTable& table) {
  allow_one_argument(call);
  if (call.args.empty()) {
    call.reply.bulks(kCategoryNames);
    return;
  }
  const auto name = call.args.next();
  const Categories category = category_named(name);
  if (category == 0)
    throw CommandError(fmt::format("ERR Unknown category '{}'", name.substr(0, 128)));
  std::vector<std::string_view> names;
  for (const Command& command : table.all()) {
    if ((command.categories & category) != 0) names.push_back(command.name);
  }
  call.reply.bulks(names);
}

void acl_genpass(Call& call) {
  allow_one_argument(call);
  const int64_t bits = call.args.empty() ? 256 : call.args.integer();
  if (bits < 1 || bits > 4096) {
    throw CommandError(
        "ERR ACL GENPASS argument must be the number of bits for the output password, a positive "
        "number up to 4096");
  }
  call.reply.bulk(access::generate_password(static_cast<size_t>(bits + 3) / 4));
}

void acl_dryrun(Call& call, const Users& users, const CommandTable& table) {
  const auto name = call.args.next();
  const access::Account* account = users.find(name);
  if (account == nullptr) throw CommandError(fmt::format("ERR User '{}' not found", name));
  Keys spare;
  const auto [command, words, bytes] = table.request_from(call.args.rest(), Sender::kClient, spare);
  if (command == nullptr || command->has(kUnlisted) ||
      (!command->subcommands.empty() && words.size() > 1)) {
    throw CommandError(fmt::format("ERR Command '{}' not found", words[0]));
  }
  if (!command->accepts(words.size())) throw CommandError(errors::wrong_arity(command->name));
  const auto denial = account->profile().judge(*command, words);
  denial ? call.reply.bulk(account->explain(*denial)) : call.reply.ok();
}

void write_denial(Reply& reply, const DenialLog::Entry& entry, int64_t now) {
  reply.map(10);
  reply.field("count", entry.count);
  reply.field("reason", entry.reason);
  reply.field("context", entry.context);
  reply.field("object", entry.object);
  reply.field("username", entry.user_name);
  reply.bulk("age-seconds");
  const int64_t age = std::max<int64_t>(now - entry.updated_at, 0);
  reply.real(fmt::format("{}", static_cast<double>(age) / 1000));
  reply.field("client-info", entry.client);
  reply.field("entry-id", entry.id);
  reply.field("timestamp-created", entry.created_at);
  reply.field("timestamp-last-updated", entry.updated_at);
}

void acl_log(Call& call, DenialLog& denials) {
  allow_one_argument(call);
  if (call.args.accept("reset")) {
    denials.clear();
    call.reply.ok();
    return;
  }
  const int64_t wanted = call.args.empty() ? 10 : call.args.integer();
  const auto& entries = denials.entries();
  const auto count = static_cast<size_t>(std::clamp<int64_t>(wanted, 0, std::ssize(entries)));
  call.reply.array(count);
  for (size_t i = 0; i < count; ++i) write_denial(call.reply, entries[i], call.now());
}

void require_acl_file(const Config& config) {
  if (!config.aclfile.empty()) return;
  throw CommandError(
      "ERR This Redis instance is not configured to use an ACL file. You may want to specify users "
      "via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis "
      "configuration file set) in order to store users in the Redis configuration.");
}

void acl_load(Call& call, Users& users) {
  require_acl_file(call.config);
  try {
    users.reload_file(call.caller);
  } catch (const ConfigError& error) {
    throw CommandError(fmt::format("ERR {}. The users are as they were.", error.what()));
  }
  call.reply.ok();
}

void acl_save(Call& call, const Users& users, FileSystem& files, Log& log) {
  require_acl_file(call.config);
  try {
    replace_file(files, call.config.aclfile, users.file_text());
  } catch (const std::runtime_error& error) {
    log.warning(fmt::format("ACL SAVE failed: {}", error.what()));
    throw CommandError(
        fmt::format("ERR There was an error trying to save the ACLs: {}", error.what()));
  }
  call.reply.ok();
}

// A mistyped rule may be a password, so none is shown.
bool follows_subcommand(Texts /*request*/, size_t at) { return at > 1; }
bool follows_tried_command(Texts /*request*/, size_t at) { return at > 3; }

}  // namespace

Rows users() {
  constexpr unsigned kAnyone = kStale | kWhileLoading | kNoScript;
  constexpr unsigned kManages = kAnyone | kAdmin;
  // It waits for paused transactions, which must not lose their rights half way.
  constexpr unsigned kChangesRights = kManages | kChangesAllKeys;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"acl", -2, 0, kNoKeys, {}, "", "Manages users."},
      {"acl|setuser", -3, kChangesRights, kNoKeys, with_parts<acl_setuser>, "username [rule...]",
       "Creates or changes a user: by all of the rules, or none.", "", follows_subcommand},
      {"acl|getuser", 3, kManages, kNoKeys, with_parts<acl_getuser>, "username",
       "Describes a user."},
      {"acl|deluser", -3, kChangesRights, kNoKeys, with_parts<acl_deluser>, "username...",
       "Deletes users, and closes their connections."},
      {"acl|list", 2, kManages, kNoKeys, with_parts<acl_list>, "",
       "Gives each user's line of an ACL file."},
      {"acl|users", 2, kManages, kNoKeys, with_parts<acl_users>, "", "Lists the users' names."},
      {"acl|whoami", 2, kAnyone, kNoKeys, acl_whoami, "", "Names this connection's user."},
      {"acl|cat", -2, kAnyone, kNoKeys, with_parts<acl_cat>, "[category]",
       "Lists the categories, or the commands in one."},
      {"acl|genpass", -2, kAnyone, kNoKeys, acl_genpass, "[bits]", "Makes a random password."},
      {"acl|dryrun", -4, kManages, kNoKeys, with_parts<acl_dryrun>, "username command [arg...]",
       "Tells whether a user may run a request.", "", follows_tried_command},
      {"acl|log", -2, kManages, kNoKeys, with_parts<acl_log>, "[count | RESET]",
       "Gives the latest denials, or forgets them."},
      {"acl|load", 2, kChangesRights, kNoKeys, with_parts<acl_load>, "",
       "Replaces the users with the ACL file's, unless it has a fault."},
      {"acl|save", 2, kManages, kNoKeys, with_parts<acl_save>, "",
       "Writes the users into the ACL file."},
  });
  return kRows;
}

}  // namespace venn::families
