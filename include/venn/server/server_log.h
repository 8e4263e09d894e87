#pragma once

#include <memory>

#include "venn/config/config.h"
#include "venn/replication/server_role.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name
}

namespace venn {

// Writes lines in Redis's format, which log shippers and Testcontainers know.
class ServerLog final : public Log {
 public:
  // Throws if the file cannot be opened.
  explicit ServerLog(const Config& config);

  // Lines are marked with the role at start, unless they are told to follow one.
  void follow(const ServerRole* role) { role_ = role; }
  void write(LogLevel level, std::string_view message) override;

 private:
  void open();
  void follow_rotation();

  const Config& config_;
  const ServerRole* role_ = nullptr;
  std::string path_;    // absolute, or empty for standard output
  uint64_t inode_ = 0;  // that was at the path, if any, at the last look
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace venn
