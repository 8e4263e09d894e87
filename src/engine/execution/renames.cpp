#include "venn/engine/execution/renames.h"

#include <algorithm>

#include "venn/core/text.h"

namespace venn {

void Renames::add(const std::string& old_name, const std::string& new_name) {
  const auto earlier = true_names_.extract(old_name);
  const std::string& name = earlier ? earlier.mapped() : old_name;
  taken_away_.insert(name);
  if (!new_name.empty()) true_names_.emplace(new_name, name);
  longest_ = std::max({longest_, name.size(), new_name.size()});
}

std::optional<std::string_view> Renames::true_name(std::string_view sent, Sender sender) const {
  if (sent.size() > longest_) return sent;
  const std::string name = lowercase(sent);
  const bool is_taken_away = taken_away_.contains(name);
  if (is_taken_away && sender == Sender::kServer) return sent;
  if (const auto found = true_names_.find(name); found != true_names_.end()) return found->second;
  return is_taken_away ? std::nullopt : std::optional(sent);
}

bool Renames::is_disabled(std::string_view true_name) const {
  const auto leads_to_it = [&](const auto& entry) { return entry.second == true_name; };
  return taken_away_.contains(true_name) && std::ranges::none_of(true_names_, leads_to_it);
}

}  // namespace venn
