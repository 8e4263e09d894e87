#include "venn/engine/execution/left_out.h"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/format.h>

#include "venn/core/text.h"

namespace venn {
namespace {

struct LeftOut {
  std::string_view feature;
  std::string_view commands;
};

constexpr auto kLeftOut = std::to_array<LeftOut>({
    {"lists",
     "blmove blmpop blpop brpop brpoplpush lindex linsert llen lmove lmpop lpop lpos lpush lpushx "
     "lrange lrem lset ltrim rpop rpoplpush rpush rpushx"},
    {"hashes",
     "hdel hexists hexpire hexpireat hexpiretime hget hgetall hgetdel hgetex hincrby hincrbyfloat "
     "hkeys hlen hmget hmset hpersist hpexpire hpexpireat hpexpiretime hpttl hrandfield hscan hset "
     "hsetex hsetnx hstrlen httl hvals"},
    {"sorted sets",
     "bzmpop bzpopmax bzpopmin zadd zcard zcount zdiff zdiffstore zincrby zinter zintercard "
     "zinterstore zlexcount zmpop zmscore zpopmax zpopmin zrandmember zrange zrangebylex "
     "zrangebyscore zrangestore zrank zrem zremrangebylex zremrangebyrank zremrangebyscore "
     "zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan zscore zunion zunionstore"},
    {"geospatial indexes",
     "geoadd geodist geohash geopos georadius georadius_ro georadiusbymember georadiusbymember_ro "
     "geosearch geosearchstore"},
    {"streams",
     "xack xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xgroup xidmprecord xinfo xlen xnack "
     "xpending xrange xread xreadgroup xrevrange xsetid xtrim"},
    {"arrays",
     "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget "
     "armset arnext arop arring arscan arseek arset"},
    {"vector sets",
     "vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim"},
    {"functions, only EVAL",
     "fcall fcall_ro function|delete function|dump function|kill function|list function|load "
     "function|restore function|stats"},
});

}  // namespace

std::string why_left_out(std::string_view command) {
  const auto is_it = [&](const auto& name) { return is_word(command, {name.begin(), name.end()}); };
  for (const auto& [feature, commands] : kLeftOut) {
    if (std::ranges::any_of(std::views::split(commands, ' '), is_it))
      return fmt::format(". Venn is a set server and has no {}: see docs/works-with.md", feature);
  }
  return {};
}

}  // namespace venn
