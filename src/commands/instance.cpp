#include "venn/commands/instance.h"

#include "venn/commands/families.h"

namespace venn {

Instance::Instance(Config& config, const Surroundings& surroundings)
    : commands(families::all(), families::help),
      engine(config, surroundings, commands, *this),
      scripts(commands, engine.gate, engine.invoker, engine.observers, engine.availability,
              engine.log),
      identity{random_id(surroundings.environment.random), engine.timer.steady_milliseconds()},
      dialer(surroundings.dialer) {}

}  // namespace venn
