#include "venn/db/live_views.h"

namespace venn {

const Value& LiveViews::of(const Value& set) {
  while (prepare_some(set)) {
  }
  Value& view = *view_for(set);
  view.set_expires(set.expires());
  view.set_stamp(set.stamp());
  return view;
}

bool LiveViews::prepare_some(const Value& set) {
  Value::Ptr& view = view_for(set);
  if (!SetView(view.get()).has_due(shared_.now)) return false;
  edit(view).remove_due(shared_.now, Set::kDueInAStep);
  return SetView(view.get()).has_due(shared_.now);
}

Value::Ptr& LiveViews::view_for(const Value& set) {
  auto found = views_.find(set.label());
  if (found == views_.end()) found = views_.try_emplace(std::string(set.label())).first;
  View& view = found->second;
  // The clock has stepped back, or this is a paused transaction's instant.
  if (shared_.now < view.as_of) shared_.reclaimer.discard_later(std::move(view.value));
  if (!view.value) view.value = set.clone(set.label());
  view.as_of = shared_.now;
  return view.value;
}

Set LiveViews::edit(Value::Ptr& view) {
  shared_.reclaimer.leave_pinned(view);
  return {view, shared_.sets};
}

void LiveViews::follow(const Value& set, Texts members) {
  const auto found = views_.empty() ? views_.end() : views_.find(set.label());
  if (found == views_.end()) return;
  const SetView stored(&set);
  if (members.empty() || !stored.has_due(shared_.now)) {
    drop(set.label());
    return;
  }
  Set view = edit(found->second.value);
  for (const std::string_view member : members) view.assign(member, stored.deadline_of(member));
}

// The command that changes a set may still be using what it was shown.
void LiveViews::drop(std::string_view key) {
  const auto found = views_.empty() ? views_.end() : views_.find(key);
  if (found == views_.end()) return;
  shared_.reclaimer.discard_later(std::move(found->second.value));
  views_.erase(found);
}

void LiveViews::clear() {
  for (auto& [key, view] : views_) shared_.reclaimer.discard_later(std::move(view.value));
  views_.clear();
}

}  // namespace venn
