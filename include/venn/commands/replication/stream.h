#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "venn/storage/persistence.h"

namespace venn {

class Engine;

// The history that replicas follow: its id, its length (the offset), and its latest bytes, from
// which a replica that lost its link can resume. It begins with the first replica or primary.
class ReplicationStream {
 public:
  explicit ReplicationStream(Engine& engine);

  const std::string& id() const { return id_; }
  int64_t offset() const { return offset_; }
  // The history that this one continues, and the first offset that the two do not share.
  const std::string& previous_id() const { return previous_id_; }
  int64_t fork_offset() const { return fork_offset_; }
  bool is_active() const { return is_active_; }
  size_t backlog_size() const { return backlog_size_; }

  // A replica passes on its primary's bytes as they came, and adds none of its own.
  bool takes_own_effects() const;
  void add_effects(size_t database, std::string_view effects, bool as_transaction);
  void add_command(std::initializer_list<std::string_view> words);
  void add_bytes(std::string_view bytes);

  // The place from which a snapshot taken now continues.
  StreamPosition mark_snapshot();
  // What follows the first `have` bytes of the history `id`, if all of it is still here.
  std::optional<std::string> bytes_after(std::string_view id, int64_t have) const;

  // Takes up a primary's history after a full sync.
  void restart(const StreamPosition& position);
  // Continues under a new id: after a promotion here, or upstream.
  void fork(std::string new_id);

  // The database that the stream's next command runs in.
  size_t database = 0;

 private:
  static constexpr size_t kBlockSize = size_t{16} * 1024;

  Engine& engine_;
  std::string id_;
  std::string previous_id_;
  int64_t offset_ = 0;
  int64_t fork_offset_ = -1;
  bool is_active_ = false;
  bool must_select_ = true;
  std::deque<std::string> backlog_;
  size_t backlog_size_ = 0;
};

}  // namespace venn
