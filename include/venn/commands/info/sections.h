#pragma once

#include <iterator>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "venn/commands/engine.h"

// The sections of INFO, under Redis's field names and in its order: tools parse them.
namespace venn::info {

class Fields {
 public:
  explicit Fields(std::string& text) : text_(text) {}

  // A path or a host name must not start a field of its own.
  void add(std::string_view name, std::string_view value) {
    text_.append(name).push_back(':');
    for (const char c : value) text_.push_back(c == '\r' || c == '\n' ? ' ' : c);
    text_.append("\r\n");
  }
  void add(std::string_view name, std::integral auto number) {
    add(name, Decimal(static_cast<int64_t>(number)).text());
  }

 private:
  std::string& text_;
};

void server(const Engine& engine, Fields out);
void clients(const Engine& engine, Fields out);
void memory(const Engine& engine, Fields out);
void persistence(const Engine& engine, Fields out);
void stats(const Engine& engine, Fields out);
void replication(const Engine& engine, Fields out);
void cpu(const Engine& engine, Fields out);
void commandstats(const Engine& engine, Fields out);
void errorstats(const Engine& engine, Fields out);
void cluster(const Engine& engine, Fields out);
void sets(const Engine& engine, Fields out);
void keyspace(const Engine& engine, Fields out);

}  // namespace venn::info
