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
    {"blocking pops, only ZPOPMIN, ZPOPMAX and ZMPOP", "bzmpop bzpopmax bzpopmin"},
    {"geospatial commands",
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
    {"cluster bus, only cluster-shard lines and Sentinel",
     "cluster|count-failure-reports cluster|flushslots cluster|links cluster|meet "
     "cluster|migration cluster|replicate cluster|reset cluster|saveconfig "
     "cluster|set-config-epoch"},
});

constexpr std::string_view kOtherAbsentCommands =
    "client|capa client|import-source cluster|cancelslotmigrations cluster|flushslot "
    "cluster|getslotmigrations cluster|migrateslots cluster|slot-stats cluster|syncslots "
    "clusterscan commandlog commandlog|get commandlog|help commandlog|len commandlog|reset "
    "delifeq latency|doctor latency|graph lolwut memory|malloc-stats memory|purge "
    "module|load module|loadex module|unload pfdebug "
    "pfselftest script|debug script|show trimslots xgroup|create xgroup|createconsumer "
    "xgroup|delconsumer xgroup|destroy xgroup|help xgroup|setid xinfo|consumers xinfo|groups "
    "xinfo|help xinfo|stream";

// KeyDB's and Dragonfly's commands for members that expire.
struct Equivalent {
  std::string_view commands;
  std::string_view syntax;
};

constexpr auto kEquivalents = std::to_array<Equivalent>({
    {"expiremember fieldexpire", "SEXPIRE key seconds MEMBERS nummembers member..."},
    {"expirememberat", "SEXPIREAT key unix-seconds MEMBERS nummembers member..."},
    {"pexpirememberat", "SPEXPIREAT key unix-milliseconds MEMBERS nummembers member..."},
    {"fieldttl", "STTL key MEMBERS nummembers member..."},
});

// What comes before the dot in the commands of modules.
constexpr std::string_view kModulePrefixes =
    "bf cf cms ft _ft json search tdigest timeseries topk ts";

bool lists_name(std::string_view names, std::string_view name) {
  const auto is_it = [&](const auto& each) { return is_word(name, {each.begin(), each.end()}); };
  return std::ranges::any_of(std::views::split(names, ' '), is_it);
}

}  // namespace

bool is_absent_command(std::string_view name) {
  if (const size_t dot = name.find('.'); dot != std::string_view::npos)
    return lists_name(kModulePrefixes, name.substr(0, dot));
  const auto has_it = [&](const LeftOut& each) { return lists_name(each.commands, name); };
  return lists_name(kOtherAbsentCommands, name) || std::ranges::any_of(kLeftOut, has_it);
}

std::string why_left_out(std::string_view command) {
  for (const auto& [feature, commands] : kLeftOut) {
    if (lists_name(commands, command))
      return fmt::format(". Venn is a set server and has no {}: see docs/works-with.md", feature);
  }
  for (const auto& [commands, syntax] : kEquivalents) {
    if (lists_name(commands, command))
      return fmt::format(". For a set's members, use {} (see docs/member-expiry.md)", syntax);
  }
  return {};
}

}  // namespace venn
