#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "venn/resp/output_buffer.h"
#include "venn/storage/file_system.h"

namespace venn {

class Engine;
class Session;

struct Replica {
  enum class State : uint8_t {
    kIntroducing,  // has sent REPLCONF, and is still a client
    kQueued,       // for a snapshot to begin
    kSnapshotting,
    kReceiving,
    kLoading,  // has an EOF-marked snapshot, and must confirm that before the stream follows
    kOnline,
  };

  Session* session = nullptr;
  State state = State::kIntroducing;
  std::string host;
  int64_t port = 0;
  bool takes_eof_mark = false;
  bool wants_stream = true;
  bool speaks_psync = true;
  int64_t acknowledged = 0;
  int64_t heard_at = 0;  // steady milliseconds

  std::shared_ptr<File> snapshot;
  uint64_t snapshot_sent = 0;
  std::string eof_mark;
  OutputBuffer held_stream;  // what has happened since its snapshot
};

// The servers that follow this one, each on its way from a snapshot to the live stream.
class Replicas {
 public:
  explicit Replicas(Engine& engine) : engine_(engine) {}

  // The record of a session that is or may become a replica.
  Replica& of(Session& session);
  // Those past their introduction, oldest first.
  std::vector<const Replica*> attached() const;
  int64_t count_good() const;
  int64_t count_acknowledging(int64_t offset) const;
  size_t buffered() const;

  void resume(Session& session, std::string_view missed);
  void request_snapshot(Session& session);
  void acknowledge(Session& session, int64_t offset);
  void send(std::string_view bytes);
  void on_sent(Session& session);
  void remove(Session& session);
  void close_all();

  void tick();
  void each_second();

 private:
  void start_snapshot();
  void on_snapshot(const std::shared_ptr<File>& snapshot);
  void send_snapshot_part(Replica& replica);
  void go_online(Replica& replica);

  Engine& engine_;
  std::map<uint64_t, Replica> replicas_;  // by session id
  int64_t pinged_at_ = 0;
};

}  // namespace venn
