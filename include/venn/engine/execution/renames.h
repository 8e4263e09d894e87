#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace venn {

// Who wrote a command's name. Logs and replicas get true names, whatever a client typed, so they
// replay under any renames. Redis passes on what was typed, so a new name is understood there too.
enum class Sender : uint8_t { kClient, kServer };

// What `rename-command` has done to the names of commands.
class Renames {
 public:
  bool empty() const { return taken_away_.empty(); }
  // Names are in lowercase. An empty new name disables the command.
  void add(const std::string& old_name, const std::string& new_name);

  // The name in the command's row. Nothing if that sender cannot use this name.
  std::optional<std::string_view> true_name(std::string_view sent, Sender sender) const;
  bool is_disabled(std::string_view true_name) const;

 private:
  std::map<std::string, std::string> true_names_;  // by new name
  std::set<std::string, std::less<>> taken_away_;
  size_t longest_ = 0;
};

}  // namespace venn
