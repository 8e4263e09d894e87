#include <cstdio>
#include <cstdlib>
#include <vector>

#include "venn/server/command_line.h"
#include "venn/server/process.h"
#include "venn/server/server.h"
#include "venn/server/server_log.h"

namespace {

int run(venn::Config config) {
  venn::enter_working_folder(config);
  venn::ServerLog log(config);
  try {
    venn::prepare_process(config, log);
    venn::serve(config, log);
    return EXIT_SUCCESS;
  } catch (const std::runtime_error& error) {
    log.warning(error.what());
    // Whoever started the server is looking at the terminal, not at a log file.
    if (!config.logfile.empty() || config.loglevel == venn::LogLevel::kNothing) throw;
    return EXIT_FAILURE;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  const venn::Invocation invocation = venn::parse_arguments(words);
  if (invocation.task != venn::Invocation::Task::kServe)
    return venn::run_other_task(invocation, argv);
  const char* defaults = std::getenv("VENN_DEFAULTS");  // NOLINT(concurrency-mt-unsafe): one thread
  return run(venn::load_config(defaults == nullptr ? "" : defaults, invocation));
} catch (const std::exception& error) {
  std::fprintf(stderr, "venn-server: %s\n", error.what());
  return EXIT_FAILURE;
}
