#include "venn/access/users.h"

#include "venn/config/loader.h"

namespace venn::access {
namespace {

// The line that Redis 6.0 wrote for a default user who may do anything, before channels had rules.
bool is_open_default_without_channels(const Directive& line) {
  Words rules(line.words.begin() + 1, line.words.end());
  std::erase(rules, "sanitize-payload");
  std::erase(rules, "alldbs");
  return line.words[0] == kDefaultUser &&
         std::ranges::is_permutation(rules, Words{"on", "nopass", "~*", "+@all"});
}

}  // namespace

Users::Users(const Config& config, const CommandTable& commands, Clients& clients,
             DenialLog& denials, Log& log)
    : config_(config), commands_(commands), clients_(clients), denials_(denials), log_(log) {
  load();
  note_included_users();
  clients_.default_user = accounts_.find(kDefaultUser)->second;
  clients_.sign_in_by_certificate = [this](Caller& caller) { sign_in_by_certificate(caller); };
}

const Account* Users::find(std::string_view name) const {
  const auto found = accounts_.find(name);
  return found == accounts_.end() ? nullptr : found->second.get();
}

void Users::sign_in(Caller& caller, std::string_view name, std::string_view password,
                    std::string_view command) {
  const auto found = accounts_.find(name);
  // An unknown name costs a hash too, so that the time does not tell which names exist.
  const Profile& profile = (found == accounts_.end() ? default_user() : *found->second).profile();
  if (!profile.passwords().accepts(password) || !profile.is_enabled() || found == accounts_.end()) {
    denials_.add(caller, name, {Denial::Reason::kLogin, command});
    throw CommandError(errors::kWrongPassword);
  }
  caller.user = found->second;
  caller.is_authenticated = true;
}

// If it names no user that is on, the client goes on as the default one.
void Users::sign_in_by_certificate(Caller& caller) {
  for (const std::string& name : caller.peer.certified_names) {
    const auto found = accounts_.find(name);
    if (found == accounts_.end() || !found->second->profile().is_enabled()) continue;
    caller.user = found->second;
    caller.is_authenticated = true;
    return;
  }
  denials_.add(caller, caller.peer.certified_names.back(), {Denial::Reason::kCertificate, ""});
}

void Users::change(std::string_view name, Texts rules, const Caller& by) {
  const Account* account = find(name);
  Profile profile = account == nullptr ? blank_profile() : account->profile();
  profile.apply(rules);
  put(name, std::move(profile));
  close_unentitled(by);
}

size_t Users::remove(Texts names, const Caller& by) {
  if (std::ranges::count(names, kDefaultUser) != 0)
    throw CommandError("ERR The 'default' user cannot be removed");
  const size_t before = accounts_.size();
  for (const std::string_view name : names) {
    if (const auto found = accounts_.find(name); found != accounts_.end()) erase(found);
  }
  close_unentitled(by);
  return before - accounts_.size();
}

void Users::reload_file(const Caller& by) {
  load();
  close_unentitled(by);
}

void Users::take_requirepass() {
  Profile profile = default_user().profile();
  apply_requirepass(profile);
  put(kDefaultUser, std::move(profile));
}

std::string Users::file_text() const {
  std::string text;
  for (const auto& [name, account] : accounts_) text += user_line(name, account->profile()) + '\n';
  return text;
}

std::vector<Words> Users::config_lines() const {
  const auto defines_default = [](const Directive& line) { return line.words[0] == kDefaultUser; };
  const bool is_default_implied = std::ranges::none_of(config_.users, defines_default) &&
                                  default_user().profile().rules() == implied_default().rules();
  std::vector<Words> lines;
  for (const auto& [name, account] : accounts_) {
    if ((name == kDefaultUser && is_default_implied) || is_as_included(*account)) continue;
    Words& line = lines.emplace_back(account->profile().rules());
    line.insert(line.begin(), name);
  }
  for (const auto& [name, rules] : included_) {
    if (!accounts_.contains(name)) lines.push_back({name, "off"});
  }
  return lines;
}

void Users::note_included_users() {
  for (const Directive& line : config_.users) {
    const std::string& name = line.words[0];
    if (line.is_included) {
      included_[name] = find(name)->profile().rules();
    } else if (const auto overridden = included_.find(name); overridden != included_.end()) {
      overridden->second.clear();
    }
  }
}

// Under another `acl-pubsub-default`, the same line would make another user.
bool Users::is_as_included(const Account& account) const {
  const auto found = included_.find(account.name());
  return found != included_.end() && found->second == account.profile().rules() &&
         config_.acl_pubsub_default == channels_at_start_;
}

bool Users::has_outdated_requirepass() const {
  const Passwords& passwords = default_user().profile().passwords();
  return passwords.accepts_any() || !passwords.accepts(config_.requirepass);
}

Profile Users::implied_default() const {
  Profile profile = blank_profile();
  profile.apply({"on", "allkeys", "allchannels", "allcommands"});
  apply_requirepass(profile);
  return profile;
}

void Users::apply_requirepass(Profile& profile) const {
  profile.apply({"resetpass", config_.requirepass.empty() ? "nopass" : '>' + config_.requirepass});
}

void Users::load() {
  const std::string& path = config_.aclfile;
  Profiles profiles =
      build_profiles(path.empty() ? config_.users : parse_user_file(read_config_file(path), path),
                     blank_profile());
  const auto [default_entry, is_implied] = profiles.emplace(kDefaultUser, implied_default());
  if (!is_implied) reconcile_with_requirepass(default_entry->second);
  if (std::ranges::any_of(config_.users, is_open_default_without_channels))
    default_entry->second.apply({"allchannels"});

  for (auto account = accounts_.begin(); account != accounts_.end();)
    account = profiles.contains(account->first) ? std::next(account) : erase(account);
  for (auto& [name, profile] : profiles) put(name, std::move(profile));
}

// The user's own line wins, as in Redis, unless that would leave open a server with a password.
void Users::reconcile_with_requirepass(Profile& profile) const {
  if (config_.requirepass.empty()) return;
  if (profile.passwords().accepts_any()) {
    log_.warning("The default user's nopass has no effect, because requirepass is set");
    apply_requirepass(profile);
  } else if (!profile.passwords().accepts(config_.requirepass)) {
    log_.warning("requirepass has no effect, because the default user's line does not have it");
  }
}

void Users::put(std::string_view name, Profile profile) {
  if (const auto found = accounts_.find(name); found != accounts_.end()) {
    found->second->set_profile(std::move(profile));
  } else {
    accounts_.emplace(name,
                      std::make_shared<Account>(std::string(name), std::move(profile), denials_));
  }
}

// The transaction that deletes its own user goes on, with no rights.
Users::Accounts::iterator Users::erase(Accounts::iterator account) {
  account->second->set_profile(blank_profile());
  return accounts_.erase(account);
}

bool Users::may_stay(const Caller& caller) const {
  if (caller.user == nullptr) return true;
  const Account* account = find(caller.user->name());
  if (account != caller.user.get()) return false;
  const auto are_allowed = [&](const Subscriptions::Names& names, bool are_patterns) {
    return std::ranges::all_of(names, [&](std::string_view name) {
      return account->profile().allows_channel(name, are_patterns);
    });
  };
  const auto& [channels, patterns, shard_channels] = caller.subscriptions;
  return are_allowed(channels, false) && are_allowed(patterns, true) &&
         are_allowed(shard_channels, false);
}

void Users::close_unentitled(const Caller& by) const {
  for (const auto& [id, session] : clients_.all()) {
    if (!session->outbox.is_open() || may_stay(session->caller)) continue;
    &session->caller == &by ? session->outbox.close_after_sending() : session->outbox.close();
  }
}

}  // namespace venn::access
