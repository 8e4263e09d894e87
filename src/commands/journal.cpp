#include "venn/commands/journal.h"

#include "venn/commands/engine.h"
#include "venn/resp/request_parser.h"

namespace venn {

bool Journal::is_wanted() const {
  return engine_.persistence.is_logging() || engine_.stream.takes_own_effects();
}

void Journal::record(size_t database, Texts effect) {
  if (!is_wanted()) return;
  if (count_++ == 0) first_database_ = database_ = database;
  select(database);
  encode_request(effects_, effect);
}

void Journal::announce(Texts command) { encode_request(announcements_, command); }

void Journal::select(size_t database) {
  if (std::exchange(database_, database) == database) return;
  encode_request(effects_, {"SELECT", std::to_string(database)});
}

void Journal::hand_over() {
  constexpr size_t kKeptBytes = size_t{1} << 20;
  if (count_ > 0) {
    select(first_database_);
    if (engine_.persistence.is_logging()) engine_.persistence.append(first_database_, effects_);
    if (engine_.stream.takes_own_effects())
      engine_.stream.add_effects(first_database_, effects_, count_ > 1);
  }
  if (!announcements_.empty()) engine_.stream.add_bytes(std::exchange(announcements_, {}));
  count_ = 0;
  effects_.clear();
  if (effects_.capacity() > kKeptBytes) effects_.shrink_to_fit();
}

}  // namespace venn
