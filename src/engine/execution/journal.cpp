#include "venn/engine/execution/journal.h"

#include <array>

#include "venn/db/database.h"
#include "venn/resp/request_parser.h"

namespace venn {

void Effects::add(size_t database, Texts effect) {
  if (count_++ == 0) first_database_ = database_ = database;
  select(database);
  encode_request(bytes_, effect);
}

void Effects::select(size_t database) {
  if (std::exchange(database_, database) == database) return;
  encode_request(bytes_, {"SELECT", std::to_string(database)});
}

void Journal::record(Effects effects) {
  if (!is_wanted() || effects.count_ == 0) return;
  if (pending_.empty()) {
    pending_ = std::move(effects);
    return;
  }
  if (pending_.count_ == 0) pending_.first_database_ = pending_.database_ = effects.first_database_;
  pending_.select(effects.first_database_);
  pending_.bytes_ += effects.bytes_;
  pending_.count_ += effects.count_;
  pending_.database_ = effects.database_;
}

void Journal::announce(Texts command) {
  if (is_streaming()) encode_request(pending_.announcements_, command);
}

void Journal::on_change(const Change& change) {
  if (!is_wanted()) return;
  dropped_.add(change.database.index(), std::to_array<std::string_view>({"DEL", change.key}));
  hand_over(dropped_);
}

void Journal::hand_over(Effects& effects) {
  constexpr size_t kKeptBytes = size_t{1} << 20;
  if (effects.count_ > 0) {
    const size_t database = effects.first_database_;
    effects.select(database);
    if (persistence_.is_logging()) persistence_.append(database, effects.bytes_);
    if (is_streaming()) stream_.add_effects(database, effects.bytes_, effects.count_ > 1);
  }
  if (!effects.announcements_.empty()) stream_.add_bytes(std::exchange(effects.announcements_, {}));
  effects.count_ = 0;
  effects.bytes_.clear();
  if (effects.bytes_.capacity() > kKeptBytes) effects.bytes_.shrink_to_fit();
}

}  // namespace venn
