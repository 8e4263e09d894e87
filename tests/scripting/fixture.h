#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "venn/core/random.h"
#include "venn/scripting/scripts.h"

namespace venn::scripting {

// Answers every command with `answer`, and notes what it is asked.
class FakeHost final : public Host, Log {
 public:
  std::string_view call(Texts words, const CallOptions& options) override {
    last_words.assign(words.begin(), words.end());
    last_options = options;
    return answer;
  }
  Lookup look_up(Texts /*words*/) override { return Lookup::kRunnable; }
  bool may_continue() override { return --checks_left > 0; }
  Log& log() override { return *this; }
  void write(LogLevel /*level*/, std::string_view message) override { logged = message; }

  std::string answer = "+OK\r\n";
  std::vector<std::string> last_words;
  CallOptions last_options;
  int64_t checks_left = INT64_MAX;
  std::string logged;
};

class ScriptTest : public testing::Test {
 protected:
  // The reply in RESP, or the text of the error after a '!'.
  std::string run(std::string_view source, int protocol = 2) {
    OutputBuffer out;
    Reply reply(out);
    reply.set_protocol(protocol);
    reply.set_limit(size_t{1} << 20);
    try {
      scripts.run(scripts.add(source, false, memory_limit), {{}, {}, host, reply, memory_limit});
    } catch (const ScriptError& error) {
      return std::string("!") + error.what();
    }
    std::array<std::string_view, 64> pieces;
    std::string resp;
    for (const std::string_view piece : out.peek(out.position(), pieces)) resp += piece;
    return resp;
  }

  Hasher hasher = Hasher::from(Random(1));
  Scripts scripts{hasher};
  FakeHost host;
  size_t memory_limit = size_t{16} << 20;
};

}  // namespace venn::scripting
