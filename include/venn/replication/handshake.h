#pragma once

#include <deque>
#include <memory>
#include <string>

#include "venn/replication/upstream.h"

namespace venn {

// A replica's half of the talk that leads up to a primary's stream: introductions, PSYNC, and
// perhaps a snapshot. It has no socket: it is given bytes, and gives bytes to send.
// Failures are thrown as std::runtime_error.
class Handshake {
 public:
  enum class Stage : uint8_t { kTalking, kReceiving, kHasSnapshot, kDone };

  Handshake(const Config& config, const History& history, Upstream& upstream,
            Persistence& persistence);

  Stage stage() const { return stage_; }
  // Whether it needs more of the primary's bytes.
  bool is_listening() const { return stage_ < Stage::kHasSnapshot; }

  std::string take_output() { return std::exchange(output_, {}); }
  void receive(std::string_view bytes);
  // Leads from kHasSnapshot to kDone. The data changes only if it succeeds.
  void load_snapshot(const LoadProgress& on_progress);
  // Once it is done: what has arrived of the stream.
  const std::string& surplus() const { return input_; }

 private:
  using Request = std::vector<std::string>;

  void send_next_request();
  std::optional<std::string> take_line();
  void on_answer(const std::string& answer);
  void on_sync_answer(std::string_view answer, bool may_resume);
  void on_snapshot_header(std::string_view header);
  void store_snapshot_bytes();

  Upstream& upstream_;
  Persistence& persistence_;
  Stage stage_ = Stage::kTalking;
  std::deque<Request> unanswered_;  // only the first has been sent
  std::string input_;
  std::string output_;

  StreamPosition position_;
  std::unique_ptr<File> snapshot_;
  // A snapshot comes as "$length" and that many bytes, or as "$EOF:mark" and all up to that mark.
  size_t missing_ = 0;
  std::string eof_mark_;
};

}  // namespace venn
