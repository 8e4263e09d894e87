#pragma once

#include "venn/core/roaring/reader.h"
#include "venn/core/roaring/writer.h"

namespace venn::test {

inline IdTable from_roaring(std::string_view payload, roaring::Width width) {
  IdTable table;
  roaring::Reader reader(payload, width, table);
  while (reader.step()) {
  }
  return table;
}

inline std::string to_roaring(const IdTable& table, roaring::Width width) {
  roaring::Writer writer(table, width);
  while (writer.step()) {
  }
  std::string payload;
  for (const std::string& piece : writer.pieces()) payload += piece;
  return payload;
}

}  // namespace venn::test
