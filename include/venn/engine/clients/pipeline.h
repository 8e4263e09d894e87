#pragma once

#include <optional>
#include <string>
#include <vector>

#include "venn/db/database.h"
#include "venn/engine/execution/command_table.h"
#include "venn/resp/input_buffer.h"
#include "venn/resp/request_parser.h"

namespace venn {

// A client's requests in order. It parses a batch ahead and prefetches what that will touch.
// Requests are views into the input, which must not move until they have all been taken.
class Pipeline {
 public:
  InputBuffer& input() { return input_; }
  const InputBuffer& input() const { return input_; }

  bool has_request() const { return next_ < batch_.size(); }
  const Request& front() const { return batch_[next_]; }
  void pop() { ++next_; }
  bool is_drained() const { return !has_request() && input_.size() == 0; }
  // Whether the request after the front one is of the same, known, command.
  bool repeats_command() const {
    return next_ + 1 < batch_.size() && front().command != nullptr &&
           front().command == batch_[next_ + 1].command;
  }

  size_t memory_usage() const {
    return input_.memory_usage() + parser_.memory_usage() +
           (words_.capacity() * sizeof(std::string_view)) + (batch_.capacity() * sizeof(Request));
  }
  // The most that the next read may make it allocate.
  size_t coming_growth() const {
    return input_.coming_growth() + parser_.coming_growth(InputBuffer::kMaxRead);
  }
  bool is_swollen() const { return memory_usage() > kIdleBytes && !has_request(); }
  // These give memory back. No read into the input may be under way.
  void release();
  void release_if_large() {
    if (memory_usage() > kBusyBytes) release();
  }

  // False if more input is needed. Throws ProtocolError, once the requests before it are taken.
  bool parse_batch(const CommandTable& commands, const Database& database,
                   const RequestLimits& limits, Sender sender);

 private:
  // What a client may keep between requests, and when it has stopped sending them.
  static constexpr size_t kBusyBytes = size_t{192} * 1024;
  static constexpr size_t kIdleBytes = size_t{8} * 1024;

  void prefetch(const Database& database) const;

  InputBuffer input_;
  RequestParser parser_;
  std::vector<std::string_view> words_;
  std::vector<Request> batch_;
  size_t next_ = 0;
  std::optional<ProtocolError> error_;
};

}  // namespace venn
