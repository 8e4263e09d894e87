#include "venn/commands/server/syntax.h"

#include <algorithm>
#include <array>

namespace venn {
namespace {

using Kind = SyntaxNode::Kind;

class SyntaxParser {
 public:
  explicit SyntaxParser(std::string_view text) : text_(text) {}

  SyntaxNode alternatives() {
    std::vector<SyntaxNode> choices;
    do {
      choices.push_back(sequence());
    } while (accept("|"));
    return joined(Kind::kOneOf, std::move(choices));
  }

 private:
  static SyntaxNode joined(Kind kind, std::vector<SyntaxNode> nodes) {
    if (nodes.size() == 1) return std::move(nodes[0]);
    SyntaxNode parent;
    parent.kind = kind;
    parent.name = kind == Kind::kOneOf ? "choice" : "group";
    parent.children = std::move(nodes);
    return parent;
  }

  bool accept(std::string_view mark) {
    while (text_.starts_with(' ')) text_.remove_prefix(1);
    if (!text_.starts_with(mark)) return false;
    text_.remove_prefix(mark.size());
    return true;
  }

  SyntaxNode sequence() {
    std::vector<SyntaxNode> items;
    while (accept("") && !text_.empty() && text_.find_first_of("|])") != 0) items.push_back(item());
    if (items.size() < 2 || items[0].kind != Kind::kToken || items[1].kind == Kind::kToken)
      return joined(Kind::kBlock, std::move(items));
    // A leading token introduces what follows it.
    const std::string_view token = items[0].token;
    items.erase(items.begin());
    SyntaxNode introduced = joined(Kind::kBlock, std::move(items));
    introduced.token = token;
    return introduced;
  }

  SyntaxNode item() {
    SyntaxNode node;
    if (accept("[")) {
      node = alternatives();
      node.is_optional = accept("]");
    } else if (accept("(")) {
      node = alternatives();
      accept(")");
    } else {
      node.name = text_.substr(0, text_.find_first_of(" .|])"));
      text_.remove_prefix(node.name.size());
      if (node.name[0] <= 'Z') {
        node.kind = Kind::kToken;
        node.token = node.name;
      }
    }
    if (accept("...")) {
      node.is_repeated = true;
      node.repeats_token = !node.token.empty();
    }
    return node;
  }

  std::string_view text_;
};

}  // namespace

std::string_view SyntaxNode::type() const {
  constexpr auto kKeys =
      std::to_array<std::string_view>({"key", "key1", "key2", "newkey", "source", "destination"});
  constexpr auto kIntegers =
      std::to_array<std::string_view>({"bit",          "count",        "cursor",
                                       "db",           "decrement",    "end",
                                       "frequency",    "id",           "increment",
                                       "limit",        "milliseconds", "numkeys",
                                       "numreplicas",  "offset",       "port",
                                       "protover",     "seconds",      "start",
                                       "timeout",      "ttl",          "unix-milliseconds",
                                       "unix-seconds", "numlocal"});
  if (kind == Kind::kToken) return "pure-token";
  if (kind != Kind::kValue) return kind == Kind::kOneOf ? "oneof" : "block";
  if (std::ranges::count(kKeys, name) > 0) return "key";
  return std::ranges::count(kIntegers, name) > 0 ? "integer" : "string";
}

std::vector<SyntaxNode> parse_syntax(std::string_view text) {
  SyntaxNode whole = SyntaxParser(text).alternatives();
  const bool is_plain_list =
      whole.kind == Kind::kBlock && whole.token.empty() && !whole.is_optional && !whole.is_repeated;
  if (is_plain_list) return std::move(whole.children);
  return {std::move(whole)};
}

}  // namespace venn
