#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "support/fake_background.h"
#include "support/fake_file_system.h"
#include "support/no_network.h"
#include "support/world.h"
#include "venn/commands/instance.h"
#include "venn/resp/words.h"

namespace venn::test {

inline Config without_saves() {
  Config config;
  config.save.clear();
  return config;
}

// A whole server in this process, with no sockets, on a fake disk and clock.
struct TestServer {
  explicit TestServer(Config settings = without_saves(), const FakeFileSystem::Image& disk = {},
                      uint64_t seed = 1)
      : TestServer(std::move(settings), disk, World(seed)) {}
  TestServer(Config settings, const FakeFileSystem::Image& disk, World outside)
      : world(std::move(outside)), config(std::move(settings)), files(disk) {
    engine.load();
  }

  // From now on a job pauses wherever it can.
  void use_tiny_slices() {
    config.slice_microseconds = 1;
    world.clock.tick = 1000;
  }
  void finish_work() {
    while (engine.has_work()) engine.run_slice();
  }
  void pass_milliseconds(int64_t count) {
    world.clock.advance_milliseconds(count);
    engine.tick();
    finish_work();
  }

  World world;
  Config config;
  FakeFileSystem files;
  FakeBackground background;
  NoNetwork network;
  Instance instance{config, {world.environment(), files, background, world.log, network}};
  Engine& engine = instance.engine;
};

struct Answer {
  // Takes one reply from the front of the bytes.
  explicit Answer(std::string_view& bytes)
      : type(bytes.at(0)), text(bytes.substr(1, bytes.find("\r\n") - 1)) {
    bytes.remove_prefix(text.size() + 3);
    const int64_t size = parse_integer(text).value_or(-1);
    if (size < 0 || type == ':' || type == '+' || type == ',') return;
    if (type == '$' || type == '=') {
      text = bytes.substr(0, static_cast<size_t>(size));
      bytes.remove_prefix(text.size() + 2);
    } else {
      for (int64_t i = 0; i < (type == '%' ? 2 * size : size); ++i) items.emplace_back(bytes);
    }
    is_sized = true;
  }

  // Such as :3, $"text" or *[:1, $-1].
  std::string show(bool sorts_members = false) const {
    if (!is_sized) return type + text;
    if (type == '$' || type == '=') return type + quote(text);
    std::vector<std::string> shown;
    shown.reserve(items.size());
    for (const Answer& item : items) shown.push_back(item.show(sorts_members));
    if (sorts_members &&
        std::ranges::all_of(items, [](const Answer& item) { return item.type == '$'; }))
      std::ranges::sort(shown);
    std::string list;
    for (const std::string& item : shown) list.append(list.empty() ? "" : ", ").append(item);
    return type + ('[' + list + ']');
  }

  char type;
  std::string text;
  std::vector<Answer> items;
  bool is_sized = false;
};

class Client : public ClientConnection {
  TestServer& server_;
  Clients::Handle handle_;

 public:
  explicit Client(TestServer& server, bool is_local = true)
      : Client(server, Role::kClient, is_local) {}
  Client(TestServer& server, Role role, bool is_local = true)
      : server_(server),
        handle_(server.engine.clients.open(*this, {"test:1", "test:2", -1, is_local}, role)) {}

  void wake() override {}
  void release_input() override { session.trim_input(); }
  void hang_up() override {
    if (!session.is_suspended()) session.outbox.abort();
  }

  void send_bytes(std::string_view bytes) {
    session.input().append(bytes);
    session.on_input(bytes.size());
  }
  // One request for each line, quoted as for redis-cli. Jobs are left where they pause.
  void send(std::string lines) {
    std::string bytes;
    for (size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
      end = std::min(lines.find('\n', start), lines.size());
      std::vector<std::string_view> words;
      split_words(std::span(lines).subspan(start, end - start), words);
      encode_request(bytes, words);
    }
    send_bytes(bytes);
  }

  bool has_output() const { return session.outbox.has_sendable(); }
  std::string receive_bytes() {
    server_.engine.flush_before_replies();
    std::string bytes;
    for (std::array<std::string_view, 1> piece; has_output(); session.on_sent(piece[0].size())) {
      bytes += session.outbox.peek(piece)[0];
    }
    return bytes;
  }
  std::vector<Answer> receive() {
    const std::string bytes = receive_bytes();
    std::vector<Answer> answers;
    for (std::string_view unread = bytes; !unread.empty();) answers.emplace_back(unread);
    return answers;
  }
  // All the replies that are ready, with spaces between them.
  std::string replies() {
    std::string shown;
    for (const Answer& answer : receive())
      shown.append(shown.empty() ? "" : " ").append(answer.show());
    return shown;
  }

  Answer ask(const std::string& line) {
    send(line);
    server_.finish_work();
    return receive().at(0);
  }
  std::string operator()(const std::string& lines) {
    send(lines);
    server_.finish_work();
    return replies();
  }

  // Adds prefix + number, for `count` numbers from `first`.
  void fill(const std::string& key, const std::string& prefix, int first, int count) {
    std::string line = "SADD " + key;
    for (int number = first; number < first + count; ++number)
      line.append(" ").append(prefix).append(std::to_string(number));
    ask(line);
  }
  // Millions, which lie so far apart that algebra on a few thousand of them takes many steps.
  void fill_scattered(const std::string& key, int first, int count) {
    std::string line = "SADD " + key;
    for (int64_t number = first; number < first + count; ++number)
      line.append(" ").append(std::to_string(number * 1'000'000));
    ask(line);
  }

  Session& session = *handle_;
};

}  // namespace venn::test
