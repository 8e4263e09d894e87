#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>

#include "venn/config/config.h"
#include "venn/core/random.h"
#include "venn/storage/foreign/write_table.h"
#include "venn/storage/lineage.h"
#include "venn/storage/stream_position.h"

namespace venn {

// Forty hexadecimal digits.
std::string random_id(Random& random);

// The history that replicas follow: its id, its length (the offset), and its latest bytes, from
// which all replicas are fed, and one that lost its link can resume. It begins with the first
// replica or primary.
class History {
 public:
  History(const Config& config, Random& random, Lineage& lineage);

  const std::string& id() const { return id_; }
  int64_t offset() const { return offset_; }
  // The history that this one continues, and the first offset that the two do not share.
  const std::string& previous_id() const { return previous_id_; }
  int64_t fork_offset() const { return fork_offset_; }
  bool is_active() const { return is_active_; }
  size_t backlog_size() const { return backlog_size_; }
  // The part of that which is kept only for replicas that are behind.
  size_t backlog_excess() const;

  // The database that the next command runs in.
  size_t database() const { return database_; }
  void set_database(size_t database) { database_ = database; }
  // False if every reader is known to be in that database already.
  bool needs_select(size_t database);

  void append(std::string_view bytes);
  // Frees some of what is older than `repl-backlog-size` and than the offset `needed_from`.
  void trim(int64_t needed_from);
  // The data has changed, by what was appended last if the history is active.
  void note_write() { is_active_ ? lineage_.advance(number_, offset_) : lineage_.advance_alone(); }
  // The bytes that come next are for these servers alone.
  void restrict_next(const Reach& reach);
  // The place from which a snapshot taken now continues.
  StreamPosition mark_snapshot();
  // Whether all that follows the first `have` bytes of the history `id` is still here, and that
  // kind of server applies it.
  bool can_resume(std::string_view id, int64_t have, ServerKind kind) const;
  // Some of the bytes that follow the first `have`, which must be in the backlog.
  std::string_view bytes_after(int64_t have) const;

  // The id that other servers are likeliest to know the present data by.
  const std::string& best_known_id() const {
    return !is_known_ && offset_ + 1 == fork_offset_ ? previous_id_ : id_;
  }
  // Some other server has learnt the id.
  void note_known() { is_known_ = true; }
  // Where to go on after a restart. Nothing if no other server could.
  std::optional<StreamPosition> resume_point() const;
  // A primary does so under a new id, since it may have started from that point before.
  void resume(const StreamPosition& position, bool is_replica);

  // Takes up a primary's history after a full sync.
  void restart(const StreamPosition& position);
  // Goes on under an id that nobody knows, so that the next sync is a full one.
  void disown() { restart({random_id(random_), offset_, 0}); }
  // Continues under a new id: after a promotion upstream, or here.
  void fork(std::string new_id);
  void fork() { fork(random_id(random_)); }

 private:
  static constexpr size_t kBlockSize = size_t{16} * 1024;

  int64_t first_kept() const { return offset_ - static_cast<int64_t>(backlog_size_); }

  const Config& config_;
  Random& random_;
  Lineage& lineage_;
  std::string id_;
  uint64_t number_;  // its id, as the lineage has it
  std::string previous_id_;
  int64_t offset_ = 0;
  int64_t fork_offset_ = -1;
  // For each kind of server, the offset from which it applies everything.
  std::array<int64_t, 4> applies_from_{};
  bool is_active_ = false;
  bool is_known_ = false;
  size_t database_ = 0;
  bool must_select_ = true;
  std::deque<std::string> backlog_;
  size_t backlog_size_ = 0;
};

}  // namespace venn
