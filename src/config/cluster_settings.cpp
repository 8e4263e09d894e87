#include "venn/config/cluster_settings.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/config/foreign_directives.h"

namespace venn {
namespace {

std::string checked_host(std::string_view text) {
  if (!is_host(text)) throw ConfigError("a host must be an IP address or a DNS name");
  return std::string(text);
}

Address parse_address(std::string_view host, std::string_view port) {
  const int64_t number = parse_integer(port).value_or(0);
  if (number < 1 || number > UINT16_MAX) throw ConfigError("a port must be from 1 to 65535");
  return {checked_host(host), number};
}

SlotRange parse_range(std::string_view text) {
  const size_t dash = text.find('-');
  const auto first = parse_slot(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_slot(text.substr(dash + 1));
  if (first && last && *first <= *last) return {*first, *last};
  throw ConfigError(fmt::format("{} is no slot, or rising range of slots, within 0-{}",
                                quote(text.substr(0, 32)), kHashSlots - 1));
}

ShardLine parse_shard(Texts words) {
  if (words.size() < 3) throw ConfigError("expected NAME HOST PORT [SLOT-RANGE...]");
  if (!is_shard_name(words[0]))
    throw ConfigError("a shard's name is up to 128 letters, digits, dots, hyphens and underscores");
  ShardLine shard{std::string(words[0]), parse_address(words[1], words[2]), {}};
  for (const std::string_view range : words.subspan(3)) shard.ranges.push_back(parse_range(range));
  return shard;
}

void check_overlaps(const std::vector<ShardLine>& shards) {
  std::vector<const ShardLine*> owners(kHashSlots);
  for (const ShardLine& shard : shards) {
    for (const SlotRange range : shard.ranges) {
      for (size_t slot = range.first; slot <= range.last; ++slot) {
        if (const ShardLine* owner = std::exchange(owners[slot], &shard))
          throw ConfigError(fmt::format("slot {} is already in shard {}", slot, owner->name));
      }
    }
  }
}

void add_shard(Config& config, Texts words) {
  constexpr size_t kMostShards = 1000;
  std::vector<ShardLine>& shards = config.cluster_shards;
  const ShardLine added = parse_shard(words);
  for (const ShardLine& shard : shards) {
    if (shard == added) return;
    if (shard.name == added.name)
      throw ConfigError(fmt::format("there is already a shard named {}", shard.name));
    if (shard.address == added.address)
      throw ConfigError(fmt::format("shard {} already has that address", shard.name));
  }
  if (shards.size() == kMostShards)
    throw ConfigError(fmt::format("there can be at most {} shards", kMostShards));
  shards.push_back(added);
  check_overlaps(shards);
}

void add_sentinel(Config& config, Texts words) {
  if (words.size() != 2) throw ConfigError("expected HOST PORT");
  const Address added = parse_address(words[0], words[1]);
  if (std::ranges::count(config.cluster_sentinels, added) == 0)
    config.cluster_sentinels.push_back(added);
}

Words words_of(const Address& address) { return {address.host, std::to_string(address.port)}; }

Words words_of(const ShardLine& shard) {
  Words words{shard.name, shard.address.host, std::to_string(shard.address.port)};
  for (const SlotRange range : shard.ranges) words.push_back(to_string(range));
  return words;
}

template <typename Entry>
Codec list_of(std::vector<Entry> Config::* field, void (*add)(Config&, Texts)) {
  const auto parse = [=](Config& config, Texts words) {
    if (words.empty() && (config.*field).empty()) return;  // as CONFIG GET shows none
    for (bool has_more = true; has_more;) {
      const auto end = std::ranges::find(words, kEntrySeparator);
      add(config, Texts(words.begin(), end));
      has_more = end != words.end();
      if (has_more) words = Texts(std::next(end), words.end());
    }
  };
  const auto format = [=](const Config& config) {
    Words all;
    for (const Entry& entry : config.*field) {
      if (!all.empty()) all.emplace_back(kEntrySeparator);
      std::ranges::copy(words_of(entry), std::back_inserter(all));
    }
    return all;
  };
  return {.parse = parse, .format = format, .is_list = true, .has_line_per_entry = true};
}

}  // namespace

namespace codec {

Codec shards() { return list_of(&Config::cluster_shards, add_shard); }
Codec sentinels() { return list_of(&Config::cluster_sentinels, add_sentinel); }

Codec cluster_databases() {
  return {[](Config& config, Texts words) {
            if (parse_bounded(only_word(words), 1, INT32_MAX) != 1)
              ignore_directive(config, "cluster-databases", words);
          },
          [](const Config&) { return Words{"1"}; }};
}

Codec host(std::string Config::* field) {
  return {[=](Config& config, Texts words) {
            config.*field = only_word(words).empty() ? "" : checked_host(words[0]);
          },
          text(field).format};
}

}  // namespace codec
}  // namespace venn
