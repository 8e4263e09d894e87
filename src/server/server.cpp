#include "venn/server/server.h"

#include <new>
#include <ranges>

#include <asio/posix/stream_descriptor.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <fmt/format.h>

#include "venn/commands/instance.h"
#include "venn/config/foreign_directives.h"
#include "venn/platform/posix_background.h"
#include "venn/platform/posix_file_system.h"
#include "venn/platform/system.h"
#include "venn/server/listeners.h"
#include "venn/server/machine_checks.h"
#include "venn/server/primary_link.h"
#include "venn/server/process.h"
#include "venn/server/supervisor.h"
#include "venn/server/tcp_dialer.h"

namespace venn {
namespace {

class Server {
 public:
  Server(Config& config, ServerLog& log)
      : log_(log),
        supervisor_(config, log),
        tls_(config, log),
        dialer_(io_, config, connector_),
        listeners_(io_, config, log),
        instance_(config, {system_.environment(), files_, background_, log, dialer_}) {
    log_.follow(&engine_.replication.role);
    instance_.scripts.serve_others = [this] { loop_.serve_from_within(); };
    instance_.identity.is_supervised = supervisor_.is_present();
    dialer_.wake_jobs = [this] {
      engine_.scheduler.wake_all();
      loop_.keep_working();
    };
    background_.await_pipe = [this](int descriptor) { await_export(descriptor); };
    instance_.tls_reloader.prepare = [this](const Config& next) { return prepare_tls(next); };
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { log_.follow(nullptr); }

  void run() try {
    log_.notice(fmt::format("Venn {} is starting", kVersion));
    const MemoryCeiling ceiling = system_.environment().memory.ceiling();
    log_.notice(fmt::format("The memory ceiling is {} MiB ({}), and data may take {} MiB",
                            ceiling.bytes >> 20, ceiling.source,
                            engine_.budget.data_limit() >> 20));
    prepare_for_forks(engine_.config, log_);
    report_ignored_directives();
    write_pid_file();
    await_signal();
    listeners_.accept_into(acceptor_);
    instance_.identity.memory_at_start = engine_.budget.used();
    supervisor_.tell("STATUS=Loading the data");
    const auto serve_probes = [this] {
      instance_.tick();
      io_.poll();
    };
    if (engine_.load(serve_probes)) {
      tick();
      announce_readiness();
      io_.run();
    }
    supervisor_.tell("STOPPING=1");
    loop_.send_last_replies();
    log_.notice("Venn has stopped");
  } catch (const std::bad_alloc&) {
    // A change may be half made, so nothing more may run, and above all no save.
    log_.warning("Out of memory: an allocation failed, and Venn must stop");
    std::_Exit(EXIT_FAILURE);
  }

 private:
  static constexpr int64_t kTicksPerSecond = 1000 / Engine::kTickMilliseconds;

  void announce_readiness() {
    const Config& config = engine_.config;
    if (config.port != 0)
      log_.notice(fmt::format("Ready to accept connections tcp on port {}", config.port));
    if (config.tls_port != 0)
      log_.notice(fmt::format("Ready to accept connections tls on port {}", config.tls_port));
    if (!config.unixsocket.empty())
      log_.notice("Ready to accept connections unix at " + quote(config.unixsocket));
    port_file_.emplace(config.port_file, config.port != 0 ? config.port : config.tls_port);
    supervisor_.tell("STATUS=Ready to accept connections\nREADY=1");
  }

  void report_ignored_directives() {
    const auto names = std::views::keys(engine_.config.ignored);
    if (!names.empty())
      log_.notice(fmt::format("Ignoring directives for features that Venn lacks: {}",
                              fmt::join(names, ", ")));
    warn_of_ignored_directives(engine_.config, Config(), log_);
  }

  // A stock redis.conf names a file that only root may write, so this must not stop the start.
  void write_pid_file() {
    try {
      pid_file_.emplace(engine_.config.pidfile, getpid());
    } catch (const std::runtime_error& error) {
      log_.warning(error.what());
    }
  }

  // Asio gets a copy of the descriptor, since the pipe may be closed during the wait. Without one,
  // the next tick reads it.
  void await_export(int descriptor) {
    if (export_pipe_.is_open()) return;
    std::error_code failure;
    if (export_pipe_.assign(::dup(descriptor), failure)) return;
    export_pipe_.async_wait(asio::posix::stream_descriptor::wait_read,
                            [this](std::error_code error) {
                              if (error) return;
                              export_pipe_.close();
                              engine_.replication.replicas.relay_snapshot();
                            });
  }

  void await_signal() {
    signals_.async_wait([this](std::error_code error, int number) {
      if (error) return;
      shut_down_on(number);
      await_signal();
      loop_.keep_working();
    });
  }

  void shut_down_on(int signal) {
    log_.notice(signal == SIGINT ? "Shutting down on SIGINT" : "Shutting down on SIGTERM");
    const Config& config = engine_.config;
    const SignalShutdown& manner =
        signal == SIGINT ? config.shutdown_on_sigint : config.shutdown_on_sigterm;
    // A second signal ends the wait for replicas.
    const bool waits = !manner.is_immediate && !engine_.shutdown.is_pending();
    engine_.shutdown.request(
        {manner.saves.value_or(!config.save.empty()), waits, manner.is_forced});
  }

  TlsReloader::Commit prepare_tls(const Config& next) {
    const TlsContexts contexts(next, log_);
    const bool moves = next.tls_port != engine_.config.tls_port;
    const Listeners::Group bound = listeners_.bind_tls_port(moves ? next.tls_port : 0);
    return [=, this] {
      tls_ = contexts;
      if (moves) listeners_.replace_tls_listeners(bound);
      log_.notice("Applied the TLS settings");
    };
  }

  void each_second() {
    loop_.check_for_hangups();
    const int64_t interval = engine_.config.tls_auto_reload_interval;
    if (interval != 0 && ticks_ / kTicksPerSecond % interval == 0)
      tls_.refresh(engine_.config, log_);
  }

  void tick() {
    instance_.tick();
    listeners_.accept_into(acceptor_);
    acceptor_.drop_laggards();
    primary_link_.tick();
    if (++ticks_ % kTicksPerSecond == 0) each_second();
    loop_.keep_working();
    ticker_.expires_after(std::chrono::milliseconds(Engine::kTickMilliseconds));
    ticker_.async_wait([this](std::error_code error) {
      if (!error) tick();
    });
  }

  ServerLog& log_;
  SupervisorLink supervisor_;
  System system_;
  PosixFileSystem files_;
  PosixBackground background_{system_.thread_reporter()};
  PosixBackground resolver_{system_.thread_reporter()};
  TlsContexts tls_;
  Connector connector_{resolver_, tls_};
  asio::io_context io_{ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  TcpDialer dialer_;
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  Listeners listeners_;
  Instance instance_;
  Engine& engine_ = instance_.engine;
  Loop loop_{io_, engine_};
  Acceptor acceptor_{io_, loop_, engine_, tls_};
  PrimaryLink primary_link_{io_, loop_, engine_, connector_};
  asio::steady_timer ticker_{io_};
  asio::posix::stream_descriptor export_pipe_{io_};
  int64_t ticks_ = 0;
  std::optional<NumberFile> pid_file_;
  std::optional<NumberFile> port_file_;
};

}  // namespace

void serve(Config& config, ServerLog& log) { std::make_unique<Server>(config, log)->run(); }

}  // namespace venn
