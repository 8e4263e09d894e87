#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "venn/core/text.h"

namespace venn {

class Database;
class Value;

// What happens to a key. A listener names those that it wants as a mask.
enum Event : uint16_t {
  kMembersAdded = 1U << 0,  // or given other scores or values
  kMembersRemoved = 1U << 1,
  kEmptied = 1U << 2,  // follows the change that took a set's last member
  kEdited = 1U << 3,   // in place, in a way that the change does not describe
  kStored = 1U << 4,   // as a whole new value
  kDeleted = 1U << 5,
  kDeadlineChanged = 1U << 6,
  kExpired = 1U << 7,
  kEvicted = 1U << 8,
  kMemberDeadlinesSet = 1U << 9,
  kMemberDeadlinesCleared = 1U << 10,
  kMembersExpired = 1U << 11,  // if it names none, all have, and the key has gone
  // These two come beforehand, while the old data can still be read.
  kAboutToChange = 1U << 12,  // may come to nothing
  kAboutToFlush = 1U << 13,   // the whole database, so it has no key
  kMissed = 1U << 14,         // no change: a read did not find the key
};

inline constexpr unsigned kEveryChange = (kAboutToChange - 1U) | kAboutToFlush;

struct Change {
  const Database& database;
  std::string_view key;
  Event event;
  Texts members = {};              // those that were to change, whether or not each one was
  const Value* dropped = nullptr;  // what the key held, if it was deleted, evicted or has expired
};

// Tells of every change as it leaves the write path. An event that nobody wants costs one branch.
class ChangeFeed {
 public:
  // Hears from `listen` until `stop_listening` or its end. It must not change data as it hears.
  class Listener {
   public:
    explicit Listener(ChangeFeed& feed) : feed_(feed) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener() { stop_listening(); }

   protected:
    void listen(unsigned events);
    void stop_listening() { listen(0); }

   private:
    friend class ChangeFeed;

    virtual void on_change(const Change& change) = 0;

    ChangeFeed& feed_;
    unsigned events_ = 0;
  };

  void publish(const Database& database, std::string_view key, Event event, Texts members = {},
               const Value* dropped = nullptr) {
    if ((wanted_ & event) != 0) deliver({database, key, event, members, dropped});
  }

 private:
  void deliver(const Change& change);

  std::vector<Listener*> listeners_;
  unsigned wanted_ = 0;
};

}  // namespace venn
