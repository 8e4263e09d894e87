#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "venn/platform/file_system.h"

namespace venn {

// What a child writes, as it comes. The child waits while this goes unread.
class ChildOutput {
 public:
  virtual ~ChildOutput() = default;
  // It never waits: zero means not yet. Nothing at the end.
  virtual std::optional<size_t> read(std::span<char> bytes) = 0;
};

// Runs work that the loop must not wait for. Tests replace it.
class Background {
 public:
  using Work = std::function<void()>;
  using Sink = std::function<void(std::string_view)>;
  // Why a child failed: empty if it succeeded.
  using Failure = std::string;

  virtual ~Background() = default;

  // Runs `work` on a copy of memory as it is now, with `output` as its only open file. There is
  // one child at a time. Throws StorageError if it cannot start.
  virtual void start_child(File& output, const Work& work) = 0;
  // The same, with a pipe for that file.
  virtual std::unique_ptr<ChildOutput> start_child_into_pipe(
      const std::function<void(const Sink&)>& work) = 0;
  // Nothing while the child is running.
  virtual std::optional<Failure> collect_child() = 0;
  // The memory that the child collected last had stopped sharing with this process.
  virtual uint64_t copied_bytes() const { return 0; }
  // On return the child is gone, and there is nothing to collect.
  virtual void kill_child() = 0;

  // Runs `work` after all that was given before. It must not touch the keyspace.
  virtual std::future<void> run_on_thread(Work work) = 0;
};

inline bool is_ready(const std::future<void>& result) {
  return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// Closing a large file that has lost its name frees its blocks, which takes long.
inline std::shared_ptr<File> closed_in_background(std::unique_ptr<File> file,
                                                  Background& background) {
  return {file.release(),
          [&background](File* unused) { background.run_on_thread([unused] { delete unused; }); }};
}

}  // namespace venn
