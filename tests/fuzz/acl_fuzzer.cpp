// The input is an ACL file and, with its lines as arguments, an ACL SETUSER. Whatever is accepted
// must be written and read back, in either kind of file, with the same rights.

#include "config/fake_files.h"
#include "fuzz/property.h"
#include "venn/access/user_file.h"
#include "venn/commands/families.h"
#include "venn/config/rewrite.h"

using namespace venn;
using namespace venn::access;
using venn::test::require;

namespace {

const CommandTable& table() {
  static const CommandTable commands(families::all(), families::help);
  return commands;
}

void require_same(const Profiles& reread, const std::string& name, const Profile& profile) {
  require(reread.size() == 1 && reread.contains(name), "a name survives");
  const Profile& copy = reread.at(name);
  require(copy.rules() == profile.rules(), "rules survive");
  const std::vector<std::string_view> request(12, "1");
  for (const Command& command : table().all()) {
    require(copy.judge(command, request).has_value() == profile.judge(command, request).has_value(),
            "the written rules allow what the given ones did");
  }
}

void require_round_trips(const std::string& name, const Profile& profile) {
  Config other;
  other.acl_pubsub_default = NewUserChannels::kAll;
  const Profile blank(table(), other);
  const auto acl_file = parse_user_file(user_line(name, profile), "users.acl");
  require_same(build_profiles(acl_file, blank), name, profile);

  Words line = profile.rules();
  line.insert(line.begin(), name);
  const Config config = test::load_text(rewrite_users("", {line}));
  require_same(build_profiles(config.users, blank), name, profile);
}

Profiles accepted_profiles(std::string_view input, const Profile& blank) {
  Directive arguments{{}, "arguments"};
  for_each_line(input, [&](std::string_view word) { arguments.words.emplace_back(word); });
  if (arguments.words.empty()) return {};
  try {
    return build_profiles(
        input.starts_with("user") ? parse_user_file(input, "users.acl") : std::vector{arguments},
        blank);
  } catch (const ConfigError& error) {
    require(std::string_view(error.what()).find_first_of("\r\n") == std::string_view::npos,
            "an error is one line");
    return {};
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Config config;
  for (const auto& [name, profile] :
       accepted_profiles(test::as_text(data, size), {table(), config}))
    require_round_trips(name, profile);
  return 0;
}
