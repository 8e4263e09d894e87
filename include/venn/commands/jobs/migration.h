#pragma once

#include <set>
#include <string>

#include "venn/engine/execution/call.h"
#include "venn/outgoing/conversation.h"

namespace venn::jobs {

// Copies keys to another server, and remembers which of them it has confirmed. It pauses the call
// while it waits or, where the call may not wait, blocks.
class Migration final : ChangeFeed::Listener {
 public:
  struct Item {
    std::string_view key;
    const Value* value;
    Deadline deadline;
  };

  Migration(Call& call, Conversation& target, int64_t patience_milliseconds);

  // No key may be sent unless this leaves no error: it would land in another database.
  Job introduce(Texts credentials, int64_t database);
  Job copy(std::span<const Item> items, bool may_replace);
  // Only a flush, or a script that does not name its keys, can change one that is on its way. The
  // target's copy of such a key is stale, so this deletes it there and counts it as unconfirmed.
  Job recall_changed();
  bool has_changed_keys() const;
  // Waits until a failover of the target's shard would keep the copies. If it cannot promise that,
  // they are recalled.
  Job commit();
  // For keys that must stay here after all, with that error.
  Job recall_all(std::string error);

  const Keys& confirmed() const { return confirmed_; }
  const std::string& first_error() const { return first_error_; }

 private:
  void on_change(const Change& change) override;
  bool has_changed(std::string_view key) const { return is_flushed_ || changed_.contains(key); }

  Job ask_format();
  Job offer(const Item& item, bool may_replace);
  Job await_confirmations();
  Job recall(Keys keys);
  // Sets `is_accepted_`.
  Job await_answer(Answer::Type expected = Answer::Type::kStatus);
  Job await(std::optional<Answer>& answer);
  void judge(const Answer& answer, Answer::Type expected);
  void note_cut_off();
  void note_error(std::string error);

  Call& call_;
  Conversation& target_;
  int64_t patience_;
  std::set<std::string_view> watched_;
  std::set<std::string_view> changed_;
  bool is_flushed_ = false;
  Keys offered_;
  Keys confirmed_;
  bool is_venn_ = false;
  bool is_accepted_ = false;
  bool is_cut_off_ = false;
  std::string first_error_;
};

}  // namespace venn::jobs
