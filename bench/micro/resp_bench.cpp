#include "sample_sets.h"
#include "venn/resp/reply.h"
#include "venn/resp/request_parser.h"

namespace venn::bench {
namespace {

constexpr size_t kPipelined = 1000;

void parse_pipeline(benchmark::State& state) {
  const Members members(Kind::kStrings, 0, kPipelined);
  std::string stream;
  for (const std::string_view member : members.texts())
    encode_request(stream, {"SADD", "visitors", member});
  RequestParser parser;
  std::vector<std::string_view> arguments;
  while (state.KeepRunning()) {
    for (std::span<char> unread(stream); !unread.empty(); arguments.clear()) {
      unread = unread.subspan(parser.parse(unread, {}, arguments));
      benchmark::DoNotOptimize(arguments.data());
    }
  }
  report_items(state, kPipelined);
}
BENCHMARK(parse_pipeline);

void write_members(benchmark::State& state) {
  const Members members(Kind::kStrings, 0, kPipelined);
  OutputBuffer out;
  Reply reply(out);
  while (state.KeepRunning()) {
    for (const std::string_view member : members.texts()) reply.bulk(member);
    benchmark::ClobberMemory();
    out.consume(out.size());
  }
  report_items(state, kPipelined);
}
BENCHMARK(write_members);

}  // namespace
}  // namespace venn::bench
