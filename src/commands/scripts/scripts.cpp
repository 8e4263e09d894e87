#include "venn/commands/families.h"
#include "venn/commands/server/flush_mode.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

using scripting::ScriptRunner;

Texts take_script_keys(Arguments& args) {
  const int64_t count = args.integer();
  if (count < 0) throw CommandError("ERR Number of keys can't be negative");
  if (std::cmp_greater(count, args.size()))
    throw CommandError("ERR Number of keys can't be greater than number of args");
  return args.take(static_cast<size_t>(count));
}

const scripting::Script& add_script(Call& call, ScriptRunner& runner, std::string_view source,
                                    bool keep) {
  return runner.scripts.add(source, keep, static_cast<size_t>(call.config.script_memory_limit));
}

void eval(Call& call, ScriptRunner& runner) {
  const auto source = call.args.next();
  const Texts keys = take_script_keys(call.args);
  // Later in an old log, EVALSHA may name any script that came before.
  const auto& script = add_script(call, runner, source, call.caller.applies_effects());
  runner.run(call, script, keys, call.args.rest());
}

void evalsha(Call& call, ScriptRunner& runner) {
  constexpr std::string_view kNoScriptError = "NOSCRIPT No matching script. Please use EVAL.";
  const auto sha = call.args.next();
  if (sha.size() != scripting::Sha1().size()) throw CommandError(kNoScriptError);
  const Texts keys = take_script_keys(call.args);
  const scripting::Script* script = runner.scripts.find(sha);
  if (script == nullptr) throw CommandError(kNoScriptError);
  runner.run(call, *script, keys, call.args.rest());
}

void script_load(Call& call, ScriptRunner& runner) {
  call.reply.bulk(scripting::text_of(add_script(call, runner, call.args.next(), true).sha));
}

void script_exists(Call& call, ScriptRunner& runner) {
  call.reply.array(call.args.size());
  for (const std::string_view sha : call.args.rest())
    call.reply.integer(runner.scripts.find(sha) != nullptr);
}

void script_flush(Call& call, ScriptRunner& runner) {
  skip_flush_mode(call.args, "ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  runner.scripts.flush();
  call.reply.ok();
}

void script_kill(Call& call, ScriptRunner& runner) {
  runner.kill();
  call.reply.ok();
}

void function_flush(Call& call) {
  if (call.args.size() > 1)
    throw CommandError(errors::bad_subcommand_form("FUNCTION", call.request[1]));
  skip_flush_mode(call.args, "ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  call.reply.ok();
}

}  // namespace

Rows scripts() {
  // A script may use keys that it does not name.
  constexpr unsigned kRuns = kRunsScript | kSeesAllKeys | kNoScript | kStale;
  constexpr unsigned kMayWrite = kRuns | kChangesAllKeys;
  constexpr unsigned kOnlyReads = kRuns | kRead;
  constexpr KeyPositions kScriptKeys{.count_at = 2};
  constexpr std::string_view kBySource = "script numkeys [key...] [arg...]";
  constexpr std::string_view kBySha = "sha1 numkeys [key...] [arg...]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"eval", -3, kMayWrite, kScriptKeys, with_parts<eval>, kBySource,
       "Runs a Lua script, with no other command in between."},
      {"evalsha", -3, kMayWrite, kScriptKeys, with_parts<evalsha>, kBySha,
       "Runs a script that the server has seen."},
      {"eval_ro", -3, kOnlyReads, kScriptKeys, with_parts<eval>, kBySource,
       "Runs a script that may not write.", "-@read"},
      {"evalsha_ro", -3, kOnlyReads, kScriptKeys, with_parts<evalsha>, kBySha,
       "Runs a script that the server has seen, and that may not write.", "-@read"},
      {"script", -2, 0, kNoKeys, {}, "", "Manages scripts."},
      {"script|load", 3, kNoScript | kStale, kNoKeys, with_parts<script_load>, "script",
       "Compiles and keeps a script, and gives its SHA-1."},
      {"script|exists", -3, kNoScript, kNoKeys, with_parts<script_exists>, "sha1...",
       "Tells whether the server has each script."},
      {"script|flush", -2, kNoScript, kNoKeys, with_parts<script_flush>, kFlushMode,
       "Forgets all scripts."},
      {"script|kill", 2, kNoScript | kStale | kWhileBusy, kNoKeys, with_parts<script_kill>, "",
       "Ends a slow script that has not written."},
      {"function", -2, 0, kNoKeys, {}, "", "For test harnesses: Venn has no functions."},
      {"function|flush", -2, kNoScript, kNoKeys, function_flush, kFlushMode,
       "Succeeds, there being nothing to flush.", "+@write"},
  });
  return kRows;
}

}  // namespace venn::families
