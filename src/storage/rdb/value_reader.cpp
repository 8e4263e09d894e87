#include "venn/storage/rdb/value_reader.h"

#include <algorithm>
#include <utility>

#include "venn/storage/rdb/blobs.h"

namespace venn::rdb {

std::optional<Type> native_type(uint8_t number, Dialect dialect) {
  using enum Type;
  const auto type = static_cast<Type>(number);
  if (dialect == Dialect::kValkey && number >= kValkeyTimedHashNumber)
    return number == kValkeyTimedHashNumber ? std::optional(kValkeyTimedHash) : std::nullopt;
  const bool is_known = type == kString || type == kSet || type == kIntset ||
                        type == kListpackSet || type == kSetWithDeadlines ||
                        ColumnReader::reads(type);
  return is_known && type != kValkeyTimedHash ? std::optional(type) : std::nullopt;
}

Value::Ptr ValueReader::read(Type type, std::string_view label) {
  start(type, label);
  while (step()) {
  }
  return finish();
}

void ValueReader::skip(Type type) {
  if (ColumnReader::reads(type)) {
    columns_.skip(type);
    return;
  }
  const bool has_deadlines = type == Type::kSetWithDeadlines;
  const bool is_counted = type == Type::kSet || has_deadlines;
  for (uint64_t left = is_counted ? decoder_.length() : 1; left > 0; --left) {
    if (has_deadlines) decoder_.length();
    decoder_.string();
  }
}

void ValueReader::start(Type type, std::string_view label) {
  if (type == Type::kString) {
    built_ = Value::make(label, Encoding::kString, decoder_.string());
    return;
  }
  if (ColumnReader::reads(type)) {
    columns_.start(type, label);
    return;
  }
  if (type == Type::kSetWithDeadlines) {
    unread_members_ = decoder_.length();
    built_ = context_.limits.fits_listpack(unread_members_, 0, 0)
                 ? Value::make(label, Encoding::kListpack)
                 : Value::make(label, std::make_unique<Hashtable>(context_.dictionary));
    return;
  }
  unread_members_ = type == Type::kSet ? decoder_.length() : 0;
  // A damaged count must not size anything: each member takes at least a byte.
  loader_.start(label, std::min(unread_members_, decoder_.bytes().remaining()));
  if (type != Type::kSet) read_blob(type);
}

bool ValueReader::step() {
  if (columns_.is_started()) return columns_.step();
  if (built_) {
    if (built_->is_set()) read_some_with_deadlines();
    return built_->is_set() && unread_members_ > 0;
  }
  if (unread_members_ > 0) {
    read_some_members();
    return true;
  }
  loader_.complete();
  if (loader_.has_repeats()) decoder_.bytes().fail("a set holds a member twice");
  return false;
}

Value::Ptr ValueReader::finish() {
  if (columns_.is_started()) return columns_.finish();
  return built_ ? std::move(built_) : loader_.finish();
}

void ValueReader::read_blob(Type type) {
  const auto visit = [this](std::string_view member) { loader_.add(member); };
  if (type == Type::kIntset) {
    if (!visit_intset_blob(decoder_.string(), visit)) decoder_.bytes().fail("an intset is invalid");
  } else if (!visit_listpack_blob(decoder_.string(), visit)) {
    decoder_.bytes().fail("a listpack is invalid");
  }
}

void ValueReader::read_some_members() {
  constexpr size_t kBytesInAStep = size_t{64} << 10;
  constexpr size_t kBytesForAMember = 32;  // what its handling costs, beside its length
  for (size_t work = 0; unread_members_ > 0 && work < kBytesInAStep; --unread_members_) {
    work += kBytesForAMember;
    decoder_.number_or_string([&](int64_t number) { loader_.add(number); },
                              [&](std::string_view text) {
                                loader_.add(text);
                                work += text.size();
                              });
  }
}

void ValueReader::read_some_with_deadlines() {
  constexpr size_t kBytesInAStep = size_t{64} << 10;
  constexpr size_t kBytesForAMember = 256;
  Set set(built_, context_);
  for (size_t work = 0; unread_members_ > 0 && work < kBytesInAStep; --unread_members_) {
    const uint64_t deadline = decoder_.length();
    if (std::cmp_greater(deadline, kLastDeadline))
      decoder_.bytes().fail("a member's deadline is out of range");
    const std::string_view member = decoder_.string();
    if (!set.add(member)) decoder_.bytes().fail("a set holds a member twice");
    if (deadline != 0) set.set_deadlines({&member, 1}, static_cast<int64_t>(deadline));
    work += kBytesForAMember + member.size();
  }
}

}  // namespace venn::rdb
