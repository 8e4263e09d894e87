#include "venn/server/server_log.h"

#include <algorithm>
#include <filesystem>

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>

namespace venn {
namespace {

spdlog::sink_ptr make_sink(const std::string& path) {
  if (path.empty()) return std::make_shared<spdlog::sinks::stdout_sink_st>();
  return std::make_shared<spdlog::sinks::basic_file_sink_st>(path);
}

uint64_t inode_at(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

ServerLog::ServerLog(const Config& config) : config_(config) {
  if (!config.logfile.empty()) path_ = std::filesystem::absolute(config.logfile);
  open();
}

void ServerLog::open() {
  logger_ = std::make_shared<spdlog::logger>("venn", make_sink(path_));
  logger_->flush_on(spdlog::level::info);
  inode_ = inode_at(path_);
}

// Redis needs no signal after a rotation, so the rules written for it send none.
void ServerLog::follow_rotation() {
  if (path_.empty()) return;
  const uint64_t inode = inode_at(path_);
  if (std::exchange(inode_, inode) == inode) return;
  try {
    open();
  } catch (const spdlog::spdlog_ex& error) {
    warning(fmt::format("The log stays in this file: {}", error.what()));
  }
}

void ServerLog::write(LogLevel level, std::string_view message) {
  constexpr std::string_view kMarks = ".-*#";
  if (level < config_.loglevel) return;
  follow_rotation();
  std::string line(message);
  std::ranges::replace_if(line, [](char c) { return static_cast<uint8_t>(c) < ' '; }, ' ');
  const bool is_replica = role_ != nullptr ? role_->is_replica() : config_.replicaof.has_value();
  logger_->set_pattern(fmt::format("%P:{} %d %b %Y %T.%e {} %v", is_replica ? 'S' : 'M',
                                   kMarks[static_cast<size_t>(level)]));
  logger_->log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace venn
