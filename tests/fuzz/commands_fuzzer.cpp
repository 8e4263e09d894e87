// Runs commands that the input picks from the table. Each must get whole replies, and the
// append-only log must replay to the same data.

#include <cstdlib>
#include <set>

#include <fuzzer/FuzzedDataProvider.h>

#include "support/members.h"
#include "support/test_server.h"

namespace {

using namespace venn;

std::string pick_word(FuzzedDataProvider& input, const Command& command) {
  static constexpr std::array kWords = {"a",
                                        "b",
                                        "c",
                                        "0",
                                        "1",
                                        "2",
                                        "3",
                                        "-1",
                                        "-2",
                                        "100",
                                        "70000",
                                        "0.1",
                                        "(1",
                                        "inf",
                                        "-",
                                        "+",
                                        "[a",
                                        "*->a",
                                        "*",
                                        "#",
                                        "",
                                        "k1",
                                        "(k1^k2)-k1",
                                        "exactly(2,k1,k1..k2)",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "4000000000000",
                                        "return redis.pcall(unpack(ARGV))",
                                        "return {pcall(cjson.decode, ARGV[1])}, cjson.encode(ARGV)",
                                        "return {cmsgpack.unpack(ARGV[1])}",
                                        "return {struct.unpack(unpack(ARGV))}",
                                        "return loadstring('return [[' .. ARGV[1]) ~= nil"};
  const auto choice = input.ConsumeIntegralInRange<size_t>(0, kWords.size() + 5);
  if (choice < kWords.size()) return kWords.at(choice);
  if (choice == kWords.size()) return input.ConsumeRandomLengthString(80);
  // Otherwise a word of the command's own syntax, which is where its options are.
  const size_t start =
      std::min(command.syntax.size(),
               command.syntax.find_first_of(
                   " [(", input.ConsumeIntegralInRange<size_t>(0, command.syntax.size())) +
                   1);
  return std::string(
      command.syntax.substr(start, command.syntax.find_first_of(" ])", start) - start));
}

// These reach outside the data, or end the exchange of one reply for one request.
bool is_left_out(const Command& command) {
  const std::set<std::string_view> names = {"config|set",   "shutdown", "sync",   "psync",
                                            "replicaof",    "slaveof",  "wait",   "client|reply",
                                            "client|pause", "waitaof",  "migrate"};
  return names.contains(command.name);
}

std::set<std::string> contents(test::TestServer& server, int64_t now) {
  std::set<std::string> facts;
  for (Database& db : server.engine.keyspace) {
    db.keys().scan(0, SIZE_MAX, [&](const Value& value) {
      if (db.is_overdue(value, now)) return;
      const std::string key = std::to_string(db.index()) + quote(value.label()) +
                              std::to_string(db.deadline(value).value_or(-1));
      facts.insert(key + '=' +
                   std::string(value.is_string() ? value.payload() : name_of(value.type())));
      SetView(value.is_string() ? nullptr : &value).for_each([&](std::string_view member) {
        facts.insert(key + quote(member) + test::describe_member(value, member));
      });
    });
  }
  return facts;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  Config config = test::without_saves();
  config.appendonly = true;
  config.databases = 2;
  config.set_limits = {4, 3, 8, 3, 8, 3, 8};
  config.proto_max_bulk_len = config.client_reply_limit = int64_t{128} * 1024;
  test::TestServer server(config);
  test::Client client(server);

  const auto& table = server.engine.commands.all();
  while (input.remaining_bytes() > 0 && client.session.outbox.is_open()) {
    const Command& command = table[input.ConsumeIntegralInRange<size_t>(0, table.size() - 1)];
    if (is_left_out(command)) continue;
    std::vector<std::string> words;
    if (command.container != nullptr) words.emplace_back(command.container->name);
    words.emplace_back(command.own_name());
    const auto count = static_cast<size_t>(std::abs(command.arity)) +
                       input.ConsumeIntegralInRange<size_t>(0, command.arity < 0 ? 6 : 0);
    while (words.size() < count) words.push_back(pick_word(input, command));

    std::string request;
    encode_request(request, std::vector<std::string_view>(words.begin(), words.end()));
    client.send_bytes(request);
    server.pass_milliseconds(1);
    if (client.receive().empty() && !command.has(kAdmin) && client.session.outbox.is_open())
      std::abort();
  }

  test::TestServer replayed(config, server.files.image());
  const int64_t now = server.engine.timer.now();
  if (contents(server, now) != contents(replayed, now)) std::abort();
  return 0;
}
