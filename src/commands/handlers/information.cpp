#include "venn/commands/families.h"
#include "venn/commands/info/sections.h"

namespace venn::families {
namespace {

struct InfoSection {
  std::string_view title;
  void (*write)(const Engine&, info::Fields);
  bool is_default = true;
};

constexpr auto kInfoSections = std::to_array<InfoSection>({
    {"Server", info::server},
    {"Clients", info::clients},
    {"Memory", info::memory},
    {"Persistence", info::persistence},
    {"Stats", info::stats},
    {"Replication", info::replication},
    {"CPU", info::cpu},
    {"Commandstats", info::commandstats, false},
    {"Errorstats", info::errorstats},
    {"Cluster", info::cluster},
    {"Sets", info::sets},
    {"Keyspace", info::keyspace},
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
    section.write(call.engine, info::Fields(text));
  }
  call.reply.verbatim(text);
}

}  // namespace

Rows information() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"info", -1, kStale, kNoKeys, show_info, "[section...]",
       "Gives the server's state and statistics."},
  });
  return kRows;
}

}  // namespace venn::families
