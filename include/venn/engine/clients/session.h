#pragma once

#include <string>

#include "venn/engine/clients/acknowledgements.h"
#include "venn/engine/clients/pipeline.h"
#include "venn/engine/execution/dispatcher.h"

namespace venn {

// One connected client. It joins a pipeline of requests, the caller that they run for, and an
// outbox, and takes turns at running them. It knows nothing of sockets.
class Session final : public Scheduler::Task {
 public:
  // What all sessions work with.
  struct Context {
    const Config& config;
    const Availability& availability;
    const CommandTable& commands;
    Dispatcher& dispatcher;
    Scheduler& scheduler;
    SliceTimer& timer;
    MemoryBudget& budget;
    Acknowledgements& acknowledgements;
    Replication& replication;
    ServerStats& stats;
    Log& log;
  };

  Session(const Context& context, ClientConnection& connection, Role role, Database& database);
  ~Session() override;

  // For the connection. Input may be added only while it is wanted.
  InputBuffer& input() { return pipeline_.input(); }
  // Where to receive more. If there is no memory for that, it is empty, and the session ends.
  std::span<char> input_space();
  bool wants_input() const { return !is_suspended() && outbox.is_open(); }
  void on_input(size_t received);
  void on_sent(size_t count);
  void trim_input();
  // Whether the connection should end now.
  bool is_over() const { return outbox.is_over() && !execution_.must_finish(); }
  // Whether it waits for something that may never come, while nothing reads its socket.
  bool is_blocked() const { return execution_.is_blocked(); }

  bool has_job() const { return execution_.has_job(); }
  // As last counted in the budget.
  const ClientBytes& bytes() const { return counted_; }
  void recount_bytes();
  // Runs the rest of a paused transaction, without a pause.
  void finish_transaction();
  // Gives back the buffers that it is not using.
  void trim();

  Caller caller;
  Outbox outbox;
  const int64_t created_at;  // steady milliseconds
  std::string library_name;
  std::string library_version;
  bool is_spared = false;  // when clients are over their budget
  uint64_t replies_to_drop = 0;
  struct {
    uint64_t bytes_in = 0;
    uint64_t bytes_out = 0;
    uint64_t requests = 0;
  } totals;

 private:
  void on_turn() override;
  void run_requests();
  bool next_request();
  Progress run_request();
  bool must_time(const Request& request) const;
  void check_input_limit();
  void refuse_input_for_memory();

  const Context& context_;
  ClientConnection& connection_;
  Pipeline pipeline_;
  Execution execution_;
  ClientBytes counted_;
};

}  // namespace venn
