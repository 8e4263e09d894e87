#pragma once

#include <set>
#include <string>
#include <vector>

#include "venn/db/keyspace.h"
#include "venn/engine/execution/command.h"
#include "venn/engine/slices/scheduler.h"

namespace venn {

// Decides who must wait for whose keys. Keys are known by name, in all databases at once.
//
// A paused transaction *holds* its keys: nobody else may change any, or see one that it writes.
// It never waits once it has begun. A writing job that has been outrun *guards* its inputs: no new
// writer may begin. It waits only for transactions. A job that is sending keys to another
// server *detains* them: commands may read them, but no writer or transaction may begin. It waits
// for nobody here. So there is no deadlock.
class Holds {
 public:
  // What one request holds, guards and waits for.
  class Claim {
   public:
    bool is_empty() const {
      return !is_holding_ && detained_.empty() && guarded_.empty() && place_ == 0;
    }

   private:
    friend class Holds;

    bool is_holding_ = false;
    std::vector<std::string> held_;
    std::vector<std::string> written_;
    std::vector<std::string> guarded_;
    std::vector<std::string> detained_;
    uint64_t place_ = 0;  // from when it first had to wait
    bool is_in_line_ = false;
    std::set<std::string, std::less<>> wanted_;
  };

  enum class Entry : uint8_t {
    kCommand,
    kTransaction,       // lets those who wait for its keys go first, or they could starve
    kHeavyTransaction,  // and those who wait for all keys
    kLastStep,          // of a job that began before any guard on its destination
  };

  Holds(Keyspace& keyspace, Scheduler& scheduler);

  // If so, every request may run.
  bool is_idle() const { return claims_ == 0 && !wants_stillness_; }
  bool has_transactions() const { return transactions_ != 0; }
  // Whether some transaction is half done, so that the data as a whole must not be seen.
  bool has_writers() const { return !written_.empty(); }

  // If it returns false the claim is in line, and the scheduler is woken when that may change.
  bool admits(Claim& claim, const KeyAccess& access, Entry entry);
  void hold(Claim& claim, const KeyAccess& access);
  void detain(Claim& claim, const Keys& keys);
  // Does nothing if someone has been waiting longer for one of the keys.
  void guard(Claim& claim, const Keys& keys);
  void leave_line(Claim& claim);
  void release(Claim& claim);

  // If so, a transaction that begins now should not pause.
  bool is_everything_wanted() const { return wants_stillness_ || !wanting_all_.empty(); }
  // While this is set, no heavy transaction begins.
  void want_stillness(bool is_wanted) { wants_stillness_ = is_wanted; }

 private:
  Keys contested(const Claim& claim, const KeyAccess& access, Entry entry) const;
  bool is_overdue(std::string_view key) const;
  static bool has_one_ahead(const std::set<uint64_t>& places, const Claim& claim);
  bool is_wanted_ahead(const Claim& claim, const Keys& keys) const;
  bool must_defer(const Claim& claim, const KeyAccess& access, Entry entry) const;
  void join_line(Claim& claim, const Keys& wanted, bool wants_all);

  Keyspace& keyspace_;
  Scheduler& scheduler_;
  TextCounts& held_;
  TextCounts written_;
  TextCounts guarded_;
  TextCounts detained_;
  TextMap<std::set<uint64_t>> wanted_;  // by whose places in line
  std::set<uint64_t> wanting_all_;
  uint64_t last_place_ = 0;
  size_t transactions_ = 0;
  size_t claims_ = 0;  // holds, guards and places in line
  bool wants_stillness_ = false;
};

}  // namespace venn
