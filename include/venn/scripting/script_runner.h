#pragma once

#include <functional>
#include <string>

#include "venn/engine/execution/gate.h"
#include "venn/engine/execution/invoker.h"
#include "venn/scripting/scripts.h"

namespace venn::scripting {

// Runs a script as part of one call, and the script's commands as parts of that. Nothing else
// touches the data meanwhile. Past `busy-reply-threshold`, others are told so and may end it.
class ScriptRunner final : Host {
 public:
  ScriptRunner(const CommandTable& commands, const Gate& gate, Invoker& invoker,
               Observers& observers, Availability& availability, Log& log);

  // These throw the error that is to be the reply.
  void run(Call& call, const Script& script, Texts keys, Texts arguments);
  void kill();

  Scripts scripts;
  // Lets other clients be answered once, without waiting for any.
  std::function<void()> serve_others = [] {};

 private:
  // The script that is running.
  struct Run {
    Call* call = nullptr;
    Gate::RunningScript script{};
    int64_t next_break = 0;  // steady milliseconds
    size_t reply_limit = 0;  // the caller's own
    bool has_failed = false;
    bool is_killed = false;
    bool has_failed_to_allocate = false;
    // A command that a logged script would have run on Redis.
    std::string missing_command;
  };

  std::string_view call(Texts sent, const CallOptions& options) override;
  Lookup look_up(Texts sent) override;
  void reply_error(std::string_view error, bool is_counted) override;
  bool may_continue() override;
  Log& log() override { return log_; }

  void begin(Call& call);
  void end();
  Request request_from(Texts words);
  void check_command(Command* command, Texts words);
  void run_command(Command& command, Texts words);
  std::string_view last_reply();
  void take_break();

  const CommandTable& commands_;
  const Gate& gate_;
  Invoker& invoker_;
  Observers& observers_;
  Availability& availability_;
  Log& log_;
  Caller caller_;
  std::string long_reply_;
  std::vector<std::string_view> spare_words_;
  Run run_;
};

}  // namespace venn::scripting
