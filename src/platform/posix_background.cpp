#include "venn/platform/posix_background.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "venn/platform/storage_error.h"

namespace venn {
namespace {

[[noreturn]] void fail_to_fork(int error) {
  throw StorageError("Cannot fork: " + std::generic_category().message(error));
}

// The server's handlers would act on the server. An ignored signal stays so: ignoring SIGXFSZ is
// what turns a file size limit into an error with a message.
void restore_default_signals() {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    if (::sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      std::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

// An inherited socket would keep a closed connection open, and an inherited log its lock.
void close_all_but(int kept) {
  const auto close_from = [](int first, int end) {
    if (first >= end) return;
    if (::close_range(static_cast<unsigned>(first), static_cast<unsigned>(end - 1), 0) == 0) return;
    for (int each = first; each < end; ++each) ::close(each);  // before Linux 5.9
  };
  constexpr int kFirst = STDERR_FILENO + 1;
  close_from(kFirst, kept);
  close_from(std::max(kFirst, kept + 1), ::getdtablesize());
}

uint64_t unshared_bytes() {
  std::ifstream totals("/proc/self/smaps_rollup");
  for (std::string word; totals >> word && word != "Private_Dirty:";) {
  }
  uint64_t kibibytes = 0;
  totals >> kibibytes;
  return kibibytes * 1024;
}

class Pipe final : public ChildOutput {
 public:
  explicit Pipe(const std::function<void(int)>& await) : await_(await) {
    if (::pipe2(ends_.data(), O_CLOEXEC) != 0) fail_to_fork(errno);
    ::fcntl(ends_[0], F_SETFL, O_NONBLOCK);
    ::fcntl(ends_[0], F_SETPIPE_SZ, 1 << 20);  // a refusal only makes it slower
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() override {
    ::close(ends_[0]);
    leave_writing_to_child();
  }

  int write_end() const { return ends_[1]; }
  void leave_writing_to_child() {
    if (ends_[1] >= 0) ::close(std::exchange(ends_[1], -1));
  }

  // The child has no signal handlers, so this is never interrupted.
  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(ends_[1], bytes.data(), bytes.size());
      if (count < 0) throw StorageError(std::generic_category().message(errno));
      bytes.remove_prefix(static_cast<size_t>(count));
    }
  }

  std::optional<size_t> read(std::span<char> bytes) override {
    const ssize_t count = ::read(ends_[0], bytes.data(), bytes.size());
    if (count == 0) return {};
    if (count < 0) await_(ends_[0]);
    return static_cast<size_t>(std::max<ssize_t>(count, 0));
  }

 private:
  const std::function<void(int)>& await_;
  std::array<int, 2> ends_{};
};

}  // namespace

// In memory that parent and child share.
struct PosixBackground::Report {
  bool succeeded;
  uint64_t copied_bytes;
  std::array<char, 1024> failure;
};

PosixBackground::~PosixBackground() {
  kill_child();
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  wakeup_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void PosixBackground::start_child(File& output, const Work& work) {
  fork_child(output.descriptor(), work);
}

std::unique_ptr<ChildOutput> PosixBackground::start_child_into_pipe(
    const std::function<void(const Sink&)>& work) {
  auto pipe = std::make_unique<Pipe>(await_pipe);
  fork_child(pipe->write_end(), [&] { work([&](std::string_view bytes) { pipe->write(bytes); }); });
  pipe->leave_writing_to_child();
  return pipe;
}

void PosixBackground::fork_child(int output, const Work& work) {
  void* page =
      ::mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) fail_to_fork(errno);
  report_.reset(new (page) Report(), [](Report* report) { ::munmap(report, sizeof(Report)); });

  // No signal may reach the child while it still has the server's handlers.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) run_child(parent, output, work);
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) fail_to_fork(error);
  child_ = child;
}

void PosixBackground::run_child(pid_t parent, int output, const Work& work) {
  // An orphan could put its old snapshot over one that the next server has saved.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  close_all_but(output);
  restore_default_signals();
  try {
    work();
    report_->succeeded = true;
    report_->copied_bytes = unshared_bytes();
  } catch (const std::exception& error) {
    std::string_view(error.what()).copy(report_->failure.data(), report_->failure.size() - 1);
  }
  ::_exit(report_->succeeded ? 0 : 1);
}

std::optional<Background::Failure> PosixBackground::collect_child() {
  int status = 0;
  if (child_ == 0 || ::waitpid(child_, &status, WNOHANG) == 0) return {};
  child_ = 0;
  if (report_->succeeded) return Failure();
  if (report_->failure[0] != '\0') return Failure(report_->failure.data());
  if (WIFSIGNALED(status)) return fmt::format("The child was ended by signal {}", WTERMSIG(status));
  return "The child ended without finishing";
}

uint64_t PosixBackground::copied_bytes() const { return report_ ? report_->copied_bytes : 0; }

void PosixBackground::kill_child() {
  if (child_ == 0) return;
  ::kill(child_, SIGKILL);
  while (::waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
  child_ = 0;
}

std::future<void> PosixBackground::run_on_thread(Work work) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> result = task.get_future();
  std::unique_lock lock(mutex_);
  try {
    if (!is_stopping_ && !thread_.joinable()) thread_ = std::thread([this] { serve_queue(); });
  } catch (const std::system_error&) {
    // Out of threads: a stall is better than a sync that never happens.
    lock.unlock();
    task();
    return result;
  }
  queue_.push_back(std::move(task));
  wakeup_.notify_one();
  return result;
}

void PosixBackground::serve_queue() {
  while (true) {
    std::unique_lock lock(mutex_);
    wakeup_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    std::packaged_task<void()> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    task = {};
    after_work_();
  }
}

}  // namespace venn
