#include "venn/server/server.h"

#include <ranges>

#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <fmt/format.h>

#include "venn/server/listeners.h"
#include "venn/server/primary_link.h"
#include "venn/server/process.h"
#include "venn/server/system.h"
#include "venn/storage/posix_background.h"
#include "venn/storage/posix_file_system.h"

namespace venn {
namespace {

class Server {
 public:
  Server(Config& config, Log& log)
      : listeners_(io_, config, log),
        engine_(config, system_.environment(), files_, background_, log) {}

  void run() {
    const Config& config = engine_.config;
    engine_.log.notice(fmt::format("Venn {} is starting", kVersion));
    warn_of_ignored_directives();
    write_pid_file();
    engine_.load();
    await_signal();
    tick();
    if (config.port != 0)
      engine_.log.notice(fmt::format("Ready to accept connections tcp on port {}", config.port));
    if (!config.unixsocket.empty())
      engine_.log.notice("Ready to accept connections unix at " + quote(config.unixsocket));
    port_file_.emplace(config.port_file, config.port);
    io_.run();
    loop_.send_last_replies();
    engine_.log.notice("Venn has stopped");
  }

 private:
  void warn_of_ignored_directives() {
    const auto names = std::views::keys(engine_.config.ignored);
    if (!names.empty())
      engine_.log.warning(fmt::format("Ignoring directives for features that Venn lacks: {}",
                                      fmt::join(names, ", ")));
  }

  // A stock redis.conf names a file that only root may write, so this must not stop the start.
  void write_pid_file() {
    try {
      pid_file_.emplace(engine_.config.pidfile, getpid());
    } catch (const std::runtime_error& error) {
      engine_.log.warning(error.what());
    }
  }

  void await_signal() {
    signals_.async_wait([this](std::error_code error, int number) {
      if (error) return;
      engine_.log.notice(number == SIGINT ? "Shutting down on SIGINT" : "Shutting down on SIGTERM");
      if (!engine_.shut_down(!engine_.config.save.empty())) await_signal();
      loop_.keep_working();
    });
  }

  void tick() {
    engine_.tick();
    listeners_.accept_into(loop_);
    primary_link_.tick();
    if (++ticks_ % (1000 / Engine::kTickMilliseconds) == 0) loop_.check_for_hangups();
    loop_.keep_working();
    ticker_.expires_after(std::chrono::milliseconds(Engine::kTickMilliseconds));
    ticker_.async_wait([this](std::error_code error) {
      if (!error) tick();
    });
  }

  System system_;
  PosixFileSystem files_;
  PosixBackground background_;
  asio::io_context io_{ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  Listeners listeners_;
  Engine engine_;
  Loop loop_{io_, engine_};
  PrimaryLink primary_link_{io_, loop_};
  asio::steady_timer ticker_{io_};
  int64_t ticks_ = 0;
  std::optional<NumberFile> pid_file_;
  std::optional<NumberFile> port_file_;
};

}  // namespace

void serve(Config& config, Log& log) { std::make_unique<Server>(config, log)->run(); }

}  // namespace venn
