#include "venn/core/set/hash/hash.h"

#include <algorithm>
#include <memory>

namespace venn {

std::optional<std::string_view> HashView::find(std::string_view field) const {
  if (const FieldTable* large = table()) {
    const std::optional<MemberId> id = large->identify(large->probe(field));
    const TextCell* cell = id ? large->values.find(*id) : nullptr;
    return cell != nullptr ? std::optional(cell->text()) : std::nullopt;
  }
  const auto pair = pairs().find(field);
  return pair ? std::optional(pair->cell) : std::nullopt;
}

void Hash::prepare_for(size_t count) {
  context_.dictionary.require_room(count + (value_->has_pieces() ? 0 : view().size()));
  if (!value_->has_pieces() && !context_.limits.fits_hash_listpack(count, 0, 0)) become_large();
}

bool Hash::assign(std::string_view field, std::string_view text, OldDeadline old) {
  if (!value_->has_pieces()) {
    const PairList list(*value_);
    const auto pair = list.find(field);
    if (context_.limits.fits_hash_listpack(pair ? 0 : list.size() + 1,
                                           std::max(field.size(), text.size()), list.end())) {
      pair ? PairList::replace_cell(value_, *pair, text)
           : PairList::insert(value_, list.end(), field, text);
      if (pair && old == OldDeadline::kCleared && value_->has_member_deadlines())
        set_deadlines({&field, 1}, kForever);
      return !pair;
    }
    become_large();
  }
  return assign_large(field, text, old);
}

void Hash::append(std::string_view field, std::string_view text) {
  const size_t longest = std::max(field.size(), text.size());
  if (!value_->has_pieces() &&
      context_.limits.fits_hash_listpack(view().size() + 1, longest, value_->payload().size())) {
    PairList::insert(value_, PairList(*value_).end(), field, text);
  } else {
    assign(field, text);
  }
}

bool Hash::assign_large(std::string_view field, std::string_view text, OldDeadline old) {
  FieldTable& large = table();
  const Hashtable::Probe probe = large.probe(field);
  const std::optional<MemberId> known = large.identify(probe);
  const TextCell* const replaced = known ? large.values.find(*known) : nullptr;
  const bool is_new = replaced == nullptr;
  const MemberId id = known && !is_new ? *known : large.add(probe, known);
  const TextCell cell = TextCell::make(text);
  large.bytes_apart += cell.memory_usage() - (is_new ? 0 : replaced->memory_usage());
  large.values.assign(id, cell);
  if (!is_new && old == OldDeadline::kCleared) clear_deadline(id);
  return is_new;
}

bool Hash::remove(std::string_view field) {
  if (!value_->has_pieces()) {
    const auto pair = PairList(*value_).find(field);
    if (!pair) return false;
    if (const auto index =
            value_->is_timed_listpack() ? Listpack(*value_).index_of(field) : std::nullopt)
      ListedDeadlines::remove_place(value_, *index);
    PairList::erase(value_, pair->offset, pair->end);
    return true;
  }
  const std::optional<MemberId> removed = table().erase(table().probe(field));
  if (!removed) return false;
  erase_value(*removed);
  clear_deadline(*removed);
  return true;
}

size_t Hash::set_deadlines(Texts fields, int64_t deadline) {
  return Set(value_, context_).set_deadlines(fields, deadline);
}

std::vector<std::string> Hash::remove_due(int64_t now, size_t most) {
  if (value_->is_timed_listpack()) {
    std::vector<std::string> due = view().fields().list_due(now, most);
    for (const std::string& field : due) remove(field);
    return due;
  }
  return Set(value_, context_).remove_due(now, most, [this](MemberId due) { erase_value(due); });
}

void Hash::compact() {
  const size_t size = view().size();
  if (!value_->has_pieces() || !context_.limits.fits_hash_listpack(size, 0, 0)) return;
  Value::Ptr small = make_empty(value_->label());
  bool fits = true;
  view().scan(0, SIZE_MAX, [&](std::string_view field, std::string_view text) {
    fits &= context_.limits.fits_hash_listpack(size, std::max(field.size(), text.size()),
                                               small->payload().size());
    if (fits) PairList::insert(small, PairList(*small).end(), field, text);
  });
  if (!fits) return;
  Set(small, context_).copy_deadlines_from(view().fields());
  Value::replace(value_, std::move(small));
}

void Hash::erase_value(MemberId field) {
  table().bytes_apart -= table().values.find(field)->memory_usage();
  table().values.erase(field);
}

void Hash::clear_deadline(MemberId field) {
  if (!value_->has_member_deadlines()) return;
  value_->member_deadlines().set(field, kForever);
  if (value_->member_deadlines().size() == 0) Value::set_member_deadlines(value_, nullptr);
}

void Hash::become_large() {
  Value::Ptr large =
      Value::make(value_->label(), std::make_unique<FieldTable>(context_.dictionary));
  view().scan(0, SIZE_MAX, [&](std::string_view field, std::string_view text) {
    Hash(large, context_).assign(field, text);
  });
  Set(large, context_).copy_deadlines_from(view().fields());
  Value::replace(value_, std::move(large));
}

}  // namespace venn
