#include "venn/commands/instance.h"

#include "venn/commands/clients/description.h"
#include "venn/commands/families.h"
#include "venn/commands/server/config_file.h"

namespace venn {
namespace {

std::string describe_caller(Engine& engine, const Caller& caller) {
  return families::describe_client(engine.clients.session_of(caller), engine.tracker,
                                   engine.timer.steady_milliseconds());
}

// Neither a shebang nor a SHA-1 can pass for the other, so this need not know which was meant.
bool declares_no_writes(scripting::Scripts& known, std::string_view source_or_sha) try {
  if (const scripting::Script* script = known.find(source_or_sha)) return script->flags.no_writes;
  return scripting::take_shebang(source_or_sha).no_writes;
} catch (const scripting::ScriptError&) {
  return false;
}

void rename_commands(CommandTable& commands, const Config& config) {
  for (const Directive& line : config.renames) {
    try {
      commands.rename(line.words[0], line.words[1]);
    } catch (const ConfigError& error) {
      throw ConfigError(line.place() + ": \"rename-command\": " + error.what());
    }
  }
}

}  // namespace

Instance::Instance(Config& config, const Platform& platform)
    : commands(families::all(), families::help),
      engine(config, platform, commands, *this),
      scripts(commands, engine.gate, engine.invoker, engine.observers, engine.availability,
              engine.log),
      denials(config, platform.environment.clock, engine.stats,
              [this](const Caller& caller) { return describe_caller(engine, caller); }),
      users(config, commands, engine.clients, denials, engine.log),
      identity{random_id(platform.environment.random), engine.timer.steady_milliseconds()},
      dialer(platform.dialer),
      idle_conversations(platform.environment.clock),
      cluster({config, dialer, platform.environment.clock, engine.log},
              {config, engine.availability, engine.keyspace, engine.replication, engine.journal,
               engine.locks, engine.channels, identity.run_id}) {
  if (!config.file.empty())
    cluster.promotion.rewrite_config_file = [this] {
      return !families::rewrite_config_file(*this);
    };
  rename_commands(commands, config);
  if (config.cluster_enabled) engine.gate.router = &cluster.router;
  engine.gate.declares_no_writes = [this](Texts request) {
    return declares_no_writes(scripts.scripts, request[1]);
  };
}

void Instance::tick() {
  engine.tick();
  idle_conversations.tick();
  hot_keys.tick();
  // A script must not have the slots change under it.
  if (!engine.availability.is_busy) cluster.tick();
}

}  // namespace venn
