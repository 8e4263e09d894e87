#pragma once

#include <string>

#include "venn/config/config.h"
#include "venn/config/invocation.h"

namespace venn {

// Does a task other than serving, and returns the exit status. `argv` is the process's.
int run_other_task(const Invocation& invocation, char** argv);

// `defaults` holds flags that the file and the arguments override. Throws ConfigError.
Config load_config(std::string defaults, const Invocation& invocation);

}  // namespace venn
