#include "venn/db/live_views.h"

namespace venn {

const Value& LiveViews::of(const Value& set, int64_t now) {
  while (prepare_some(set, now)) {
  }
  Value& view = *view_for(set, now);
  view.set_expires(set.expires());
  view.set_stamp(set.stamp());
  return view;
}

bool LiveViews::prepare_some(const Value& set, int64_t now) {
  Value::Ptr& view = view_for(set, now);
  if (!SetView(view.get()).has_due(now)) return false;
  remove_some_due(view, shared_.sets, now);
  return SetView(view.get()).has_due(now);
}

Value::Ptr& LiveViews::view_for(const Value& set, int64_t now) {
  auto found = views_.find(set.label());
  if (found == views_.end()) found = views_.try_emplace(std::string(set.label())).first;
  View& view = found->second;
  // The clock has stepped back, or this is a paused transaction's instant.
  if (now < view.as_of) shared_.reclaimer.discard_later(std::move(view.value));
  if (!view.value) view.value = set.clone(set.label());
  view.as_of = now;
  return view.value;
}

void LiveViews::follow(const Value& set, Texts members, int64_t now) {
  const auto found = views_.empty() ? views_.end() : views_.find(set.label());
  if (found == views_.end()) return;
  const SetView stored(&set);
  if (members.empty() || !stored.has_due(now)) {
    drop(set.label());
    return;
  }
  for (const std::string_view member : members)
    mirror_member(found->second.value, shared_.sets, set, member);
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
