#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "venn/core/algebra/route.h"
#include "venn/core/set/set.h"

namespace venn {

// Receives a result: either lists of a few members, or ascending blocks of integers and then of
// strings' numbers. It counts them, and tells the evaluation when it has had enough. Only a sink
// that spells may have an ordered route. If that descends, so do the blocks, which are lists that
// fit.
class Sink {
 public:
  enum class Use : uint8_t { kCounts, kStores, kSpells };

  explicit Sink(size_t limit = SIZE_MAX, const Route& route = {}) : limit_(limit), route_(route) {}
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  size_t count() const { return count_; }
  size_t room() const { return limit_ - count_; }
  const Route& route() const { return route_; }

  void put(Texts members) { pass_on(members, members.size()); }
  void put(const IdBlock& ids) { pass_on(ids, ids.size()); }
  void put(const IdBlock& ids, IdKind kind, const Dictionary& dictionary) {
    kind == IdKind::kInteger ? put(ids) : pass_on(StringBlock{ids, dictionary}, ids.size());
  }

  // For a sink that only counts.
  void put_count(size_t count) { count_ += std::min(count, room()); }

  // A sink that takes members must say what for.
  virtual Use use() const { return Use::kCounts; }

 private:
  // A block may hold more than `room()`.
  virtual void take(Texts /*members*/) {}
  virtual void take(const IdBlock& /*ids*/) {}
  virtual void take(const StringBlock& /*strings*/) {}

  template <typename Members>
  void pass_on(const Members& members, size_t size) {
    if (size == 0 || room() == 0) return;
    take(members);
    count_ += std::min(size, room());
  }

  size_t limit_;
  Route route_;
  size_t count_ = 0;
};

// Calls a function with each member's text.
template <typename Visit>
class VisitingSink final : public Sink {
 public:
  VisitingSink(size_t limit, Visit visit, const Route& route = {})
      : Sink(limit, route), visit_(visit) {}

  Use use() const override { return Use::kSpells; }

 private:
  void take(Texts members) override {
    for (const std::string_view member : members.first(std::min(members.size(), room())))
      visit_(member);
  }

  void take(const IdBlock& ids) override {
    if (route().descends) {
      for (size_t left = ids.size(); left > 0; --left)
        visit_(Decimal(from_id(ids.ids()[left - 1])).text());
      return;
    }
    ids.visit_from(0, [&, left = room()](uint64_t id) mutable {
      visit_(Decimal(from_id(id)).text());
      return --left > 0;
    });
  }

  void take(const StringBlock& strings) override { strings.for_each(room(), visit_); }

  Visit visit_;
};

// Builds the result as a new set.
class StoringSink final : public Sink {
 public:
  StoringSink(std::string_view label, const SetContext& context)
      : context_(context), value_(Set::make_empty(label)) {}

  Use use() const override { return Use::kStores; }

  Value::Ptr finish();
  // Gives up an unfinished result, which is fit only to be freed. Null after `finish`.
  Value::Ptr release() { return std::move(value_); }

 private:
  void take(Texts members) override;
  void take(const IdBlock& ids) override;
  void take(const StringBlock& strings) override;
  Hashtable& table();

  SetContext context_;
  Value::Ptr value_;
};

}  // namespace venn
