#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <vector>

#include "venn/core/hashing/bloom_filter.h"
#include "venn/core/text.h"
#include "venn/db/text_map.h"

namespace venn {

using Keys = std::vector<std::string_view>;

// What a request, or a transaction of them, may read and write.
struct KeyAccess {
  Keys read;
  Keys written;
  bool sees_all = false;     // it reads the keyspace as a whole
  bool changes_all = false;  // it may write keys that it does not name
};

// Each includes those before it.
enum class LockMode : uint8_t {
  kInUse,      // the key is not evicted
  kNoWriters,  // writers wait
  kFrozen,     // nothing in it expires
  kExclusive,  // readers wait too
};

// Who has locked which keys, and who waits for them. A name stands for its key in every database,
// and one more lock stands for the keyspace as a whole. Thousands of keys get one *wide* lock,
// which is far quicker to take, and now and then covers another key too.
//
// Only a paused job has locks. It takes them all at once, having been admitted to those keys, so it
// can then wait only for jobs that began later, and there is no deadlock.
class LockTable {
  struct Entry;

 public:
  // One request's locks, and its place in their queues.
  class Owner {
   public:
    bool is_empty() const { return locked_.empty() && ticket_ == 0; }

    // Called when it may be its turn. It must not act on that at once.
    std::function<void()> wake = [] {};

   private:
    friend class LockTable;

    std::vector<std::pair<Entry*, LockMode>> locked_;
    std::vector<Entry*> awaited_;
    uint64_t ticket_ = 0;  // from when it first had to wait
    bool excludes_writers_ = false;
  };

  // Whom a request lets go first, since they could starve if it took locks.
  enum class Defers : uint8_t { kToNobody, kOnItsKeys, kOnTheKeyspaceToo };

  explicit LockTable(const Hasher& hasher) : entries_(hasher) {}

  // If so, every request may run.
  bool is_idle() const { return obstacles_ == 0 && !is_quiescing_; }
  bool is_empty() const { return entries_.empty() && wide_.empty() && is_idle(); }
  // These two tell whether anyone has that mode or a stronger one.
  bool is_locked(std::string_view key, LockMode mode) const {
    return (!entries_.empty() || !wide_.empty()) && has_holder(key, mode);
  }
  bool is_keyspace_locked(LockMode mode) const { return keyspace_.count(mode) != 0; }
  bool is_keyspace_awaited() const { return is_quiescing_ || keyspace_.has_waiters(); }

  // If it returns false the owner is queued, and is woken when that may have changed.
  bool admit(Owner& owner, const KeyAccess& access, Defers defers);
  // An owner's keys that are to be exclusive must come first.
  void lock(Owner& owner, Texts keys, LockMode mode);
  // Only a request that sees or changes all keys heeds this lock.
  void lock_keyspace(Owner& owner, LockMode mode) { lock(owner, keyspace_, mode); }
  void leave_queues(Owner& owner);
  void release(Owner& owner);
  // While this is set, whoever defers on the keyspace waits.
  void quiesce(bool is_wanted);

 private:
  using Queue = std::map<uint64_t, Owner*>;  // by ticket
  struct Entry {
    uint32_t count(LockMode mode) const { return holders[static_cast<size_t>(mode)]; }
    bool has_waiters() const { return !commands.empty() || !lockers.empty(); }

    std::string_view key;
    BloomFilter keys;                   // in its place, for a wide lock
    std::array<uint32_t, 4> holders{};  // of each mode or a stronger one
    const Owner* last_holder = nullptr;
    // Commands end at once, so a release wakes them all. Those that defer go one by one.
    Queue commands;
    Queue lockers;
  };

  bool has_holder(std::string_view key, LockMode mode) const;
  bool covers_any(const Entry& wide, Texts keys) const;
  void lock(Owner& owner, Entry& entry, LockMode mode);
  void enqueue(Owner& owner, Entry& entry, Defers defers);
  void pass_on(Entry& entry);

  TextMap<Entry> entries_;
  std::list<Entry> wide_;
  Entry keyspace_;
  size_t obstacles_ = 0;  // locks that can make a request wait, and places in queues
  uint64_t last_ticket_ = 0;
  bool is_quiescing_ = false;
};

}  // namespace venn
