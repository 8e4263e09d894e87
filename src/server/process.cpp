#include "venn/server/process.h"

#include <csignal>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "venn/core/text.h"
#include "venn/server/supervisor.h"

namespace venn {

void enter_working_folder(Config& config) {
  std::error_code error;
  std::filesystem::current_path(config.dir, error);
  if (error)
    throw std::runtime_error(
        fmt::format("Cannot use the folder {}: {}", quote(config.dir), error.message()));
  config.dir = std::filesystem::current_path();
}

void prepare_process(Config& config, Log& log) {
  constexpr int64_t kOwnDescriptors = 32;
  // systemd listens only to the process that it started.
  if (config.daemonize && supervisor_socket(config).empty() && daemon(1, 0) != 0)
    throw std::system_error(errno, std::generic_category(), "Cannot daemonize");
  for (const int ignored : {SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);

  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  if (std::cmp_less_equal(config.maxclients + kOwnDescriptors, descriptors.rlim_max)) return;
  config.maxclients =
      std::max<int64_t>(1, static_cast<int64_t>(descriptors.rlim_max) - kOwnDescriptors);
  log.warning(fmt::format("Lowering maxclients to {}: the limit on open files is {}",
                          config.maxclients, descriptors.rlim_max));
}

NumberFile::NumberFile(const std::string& path, int64_t number) {
  if (path.empty()) return;
  // Whoever watches for the file must never find it empty.
  const std::string aside = path + ".new";
  if (!(std::ofstream(aside) << number << '\n'
                             << std::flush) ||
      std::rename(aside.c_str(), path.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), "Cannot write " + quote(path));
  }
  path_ = std::filesystem::absolute(path);
}

NumberFile::~NumberFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

}  // namespace venn
