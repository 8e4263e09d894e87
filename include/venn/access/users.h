#pragma once

#include <map>
#include <memory>

#include "venn/access/account.h"
#include "venn/access/user_file.h"
#include "venn/engine/clients/clients.h"

namespace venn::access {

inline constexpr std::string_view kDefaultUser = "default";

// Every user. After each change it closes the clients that have lost their user, or the right to a
// channel that they listen to.
class Users {
 public:
  using Accounts = std::map<std::string, std::shared_ptr<Account>, std::less<>>;

  // Takes them from the settings or the ACL file. Throws ConfigError.
  Users(const Config& config, const CommandTable& commands, Clients& clients, DenialLog& denials,
        Log& log);
  Users(const Users&) = delete;
  Users& operator=(const Users&) = delete;

  const Accounts& all() const { return accounts_; }
  // Null if there is none.
  const Account* find(std::string_view name) const;
  const Account& default_user() const { return *find(kDefaultUser); }

  // Throws CommandError, and the caller stays who it was. `command` is for ACL LOG.
  void sign_in(Caller& caller, std::string_view name, std::string_view password,
               std::string_view command);

  // These make the whole change or none. `by` still gets its reply if the change closes it.
  // Creates the user if need be. Throws ProfileError.
  void change(std::string_view name, Texts rules, const Caller& by);
  size_t remove(Texts names, const Caller& by);
  // Throws ConfigError.
  void reload_file(const Caller& by);
  // Makes `requirepass` the default user's only password.
  void take_requirepass();

  std::string file_text() const;
  // For a config file: each user's name and rules, but for what other settings or included files
  // already say. A deleted user that an included file would bring back is switched off.
  std::vector<Words> config_lines() const;
  // Whether rules have since taken that password from the default user.
  bool has_outdated_requirepass() const;

 private:
  void sign_in_by_certificate(Caller& caller);
  Profile blank_profile() const { return {commands_, config_}; }
  Profile implied_default() const;
  void apply_requirepass(Profile& profile) const;
  void load();
  void note_included_users();
  bool is_as_included(const Account& account) const;
  void reconcile_with_requirepass(Profile& profile) const;
  void put(std::string_view name, Profile profile);
  Accounts::iterator erase(Accounts::iterator account);
  bool may_stay(const Caller& caller) const;
  void close_unentitled(const Caller& by) const;

  const Config& config_;
  const CommandTable& commands_;
  Clients& clients_;
  DenialLog& denials_;
  Log& log_;
  Accounts accounts_;
  // The users that an included file defines, each with its rules at start unless a later line won.
  std::map<std::string, Words, std::less<>> included_;
  NewUserChannels channels_at_start_ = config_.acl_pubsub_default;
};

}  // namespace venn::access
