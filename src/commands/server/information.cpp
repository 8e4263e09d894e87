#include "venn/commands/families.h"
#include "venn/commands/server/info/sections.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

template <auto kWrite>
void with_its_parts(info::Fields out, const Call& call) {
  supply(kWrite, out, call);
}

struct InfoSection {
  std::string_view title;
  void (*write)(info::Fields, const Call&);
  bool is_default = true;
};

constexpr auto kInfoSections = std::to_array<InfoSection>({
    {"Server", with_its_parts<info::server>},
    {"Clients", with_its_parts<info::clients>},
    {"Memory", info::memory},
    {"Persistence", with_its_parts<info::persistence>},
    {"Stats", with_its_parts<info::stats>},
    {"Replication", with_its_parts<info::replication>},
    {"CPU", with_its_parts<info::cpu>},
    {"Hotkeys", with_its_parts<info::hotkeys>},
    {"Modules", [](info::Fields, const Call&) {}},
    {"Commandstats", with_its_parts<info::commandstats>, false},
    {"Errorstats", with_its_parts<info::errorstats>},
    {"Latencystats", with_its_parts<info::latencystats>, false},
    {"Cluster", with_its_parts<info::cluster>},
    {"Sets", with_its_parts<info::sets>},
    {"Keyspace", with_its_parts<info::keyspace>},
    {"Keysizes", with_its_parts<info::keysizes>},
});

void show_info(Call& call) {
  std::set<std::string> wanted;
  for (const std::string_view name : call.args.rest()) wanted.insert(lowercase(name));
  const bool wants_all = wanted.contains("all") || wanted.contains("everything");
  const bool wants_default = wanted.empty() || wanted.contains("default");
  std::string text;
  for (const InfoSection& section : kInfoSections) {
    if (!wants_all && !(wants_default && section.is_default) &&
        !wanted.contains(lowercase(section.title)))
      continue;
    text += fmt::format("{}# {}\r\n", text.empty() ? "" : "\r\n", section.title);
    section.write(info::Fields(text), call);
  }
  call.reply.verbatim(text);
}

}  // namespace

Rows information() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"info", -1, kStale | kWhileLoading, kNoKeys, show_info, "[section...]",
       "Gives the server's state and statistics.", "+@dangerous"},
  });
  return kRows;
}

}  // namespace venn::families
