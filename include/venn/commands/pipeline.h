#pragma once

#include <optional>
#include <string>
#include <vector>

#include "venn/commands/command_table.h"
#include "venn/db/database.h"
#include "venn/resp/input_buffer.h"
#include "venn/resp/request_parser.h"

namespace venn {

struct Request {
  Command* command;  // null if unknown
  Texts words;
  std::string_view bytes;  // as received
};

// A client's requests in order. It parses a batch ahead and prefetches what that will touch.
// Requests are views into the input, which must not move until they have all been taken.
class Pipeline {
 public:
  InputBuffer& input() { return input_; }
  const InputBuffer& input() const { return input_; }

  bool has_request() const { return next_ < batch_.size(); }
  const Request& front() const { return batch_[next_]; }
  void pop() { ++next_; }

  // False if more input is needed. Throws ProtocolError, once the requests before it are taken.
  bool parse_batch(const CommandTable& commands, const Database& database,
                   const RequestLimits& limits);

 private:
  void prefetch(const Database& database) const;

  InputBuffer input_;
  RequestParser parser_;
  std::vector<std::string_view> words_;
  std::vector<Request> batch_;
  size_t next_ = 0;
  std::optional<ProtocolError> error_;
};

}  // namespace venn
