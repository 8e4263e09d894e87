#pragma once

#include <map>
#include <string>
#include <vector>

#include "venn/access/profile.h"

// Users as they are written down: in an ACL file, or in a config file's `user` lines. A ConfigError
// names the file and the line, and never shows what may be a password.
namespace venn::access {

using Profiles = std::map<std::string, Profile, std::less<>>;

// As in Redis, quotes mean nothing in an ACL file. The exception is a whole rule in double quotes,
// which Redis refuses.
std::vector<Directive> parse_user_file(std::string_view text, const std::string& path);
// A line of such a file, without its line feed.
std::string user_line(std::string_view name, const Profile& profile);

// A user may be defined only once in each file. A later file overrides an earlier one.
Profiles build_profiles(const std::vector<Directive>& lines, const Profile& blank);

// Empty if it can be a user's name.
std::string_view fault_in_name(std::string_view name);

}  // namespace venn::access
