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
    if (is_out_of_memory) throw std::bad_alloc();
    last_words.assign(words.begin(), words.end());
    last_options = options;
    return answer;
  }
  Lookup look_up(Texts /*words*/) override { return Lookup::kRunnable; }
  void reply_error(std::string_view error, bool /*is_counted*/) override { reply->error(error); }
  bool may_continue() override { return --checks_left > 0; }
  Log& log() override { return *this; }
  void write(LogLevel /*level*/, std::string_view message) override { logged = message; }

  Reply* reply = nullptr;
  std::string answer = "+OK\r\n";
  std::vector<std::string> last_words;
  CallOptions last_options;
  bool is_out_of_memory = false;
  int64_t checks_left = INT64_MAX;
  std::string logged;
};

class ScriptTest : public testing::Test {
 protected:
  explicit ScriptTest(DeprecatedApi deprecated = DeprecatedApi::kHidden)
      : scripts(hasher, deprecated) {}

  // The reply in RESP, or the text of the error after a '!'.
  std::string run(std::string_view source, int protocol = 2) {
    OutputBuffer out;
    Reply reply(out);
    host.reply = &reply;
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
  Scripts scripts;
  FakeHost host;
  size_t memory_limit = size_t{16} << 20;
};

}  // namespace venn::scripting
