#pragma once

#include <string_view>

#include "venn/db/shared_state.h"

namespace venn {

// What readers are shown of sets whose due members may not be removed, as on a replica: a clone
// without them, which shares the rest. It is kept in step with its set, so that each member is left
// out once and not for every reader.
class LiveViews {
 public:
  explicit LiveViews(SharedState& shared) : shared_(shared), views_(shared.environment.hasher) {}

  const Value& of(const Value& set, int64_t now);
  // Gives that up, and keeps a clone of it.
  Value::Ptr detach(const Value& set, int64_t now) { return Value::detach(view_for(set, now)); }
  // Does a bounded part of what `of` would have to. False if that was all.
  bool prepare_some(const Value& set, int64_t now);

  // These members of the set may have changed. None stands for any.
  void follow(const Value& set, Texts members, int64_t now);
  void drop(std::string_view key);
  void clear();

 private:
  struct View {
    Value::Ptr value;
    int64_t as_of = 0;
  };

  Value::Ptr& view_for(const Value& set, int64_t now);

  SharedState& shared_;
  TextMap<View> views_;
};

}  // namespace venn
