#include "venn/commands/families.h"
#include "venn/commands/jobs/paging.h"
#include "venn/commands/jobs/questions.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/jobs/storing.h"
#include "venn/commands/sets/query_arguments.h"

namespace venn::families {
namespace {

// What every query begins with. Its keys are read only once its options are known to be good.
class Query {
 public:
  explicit Query(Call& call)
      : db_(call.db), text_(call.args.next()), keys_(take_counted_keys(call.args)) {}

  Expression expression() { return read_expression(text_, sets()); }
  std::vector<SetView> range(std::string_view text) {
    const std::span<const SetView> named = read_range(text, sets());
    return {named.begin(), named.end()};
  }

 private:
  std::span<const SetView> sets() {
    if (sets_.empty()) sets_ = jobs::read_sets(db_, keys_);
    return sets_;
  }

  DatabaseHandle db_;
  std::string_view text_;
  Texts keys_;
  std::vector<SetView> sets_;
};

template <typename T>
T required(const std::optional<T>& option, std::string_view syntax) {
  if (!option) throw CommandError("ERR syntax error: " + std::string(syntax) + " is required");
  return *option;
}

Job squery(Call& call) {
  Query query(call);
  jobs::Page page;
  bool has_order = false;
  while (!call.args.empty()) {
    if (!has_order && call.args.accept("asc")) {
      has_order = true;
    } else if (!has_order && call.args.accept("desc")) {
      has_order = page.descends = true;
    } else if (!page.after && call.args.accept("after")) {
      page.after = call.args.next();
    } else {
      call.args.expect("limit");
      page.limit = take_limit_value(call.args);
    }
  }
  if (has_order || page.after) return jobs::reply_with_page(call, query.expression(), page);
  return jobs::reply_with_members(call, query.expression(), page.limit);
}

Job squerycard(Call& call) {
  Query query(call);
  size_t limit = SIZE_MAX;
  while (!call.args.empty()) {
    call.args.expect("limit");
    limit = take_limit_value(call.args);
  }
  return jobs::reply_with_count(call, query.expression(), limit);
}

Job squerytop(Call& call) {
  Query query(call);
  std::optional<std::string_view> by;
  std::optional<size_t> limit;
  while (!call.args.empty()) {
    if (!by && call.args.accept("by")) {
      by = call.args.next();
    } else if (!limit && call.args.accept("limit")) {
      limit = take_limit_value(call.args);
    } else {
      call.args.expect_end();
    }
  }
  const std::string_view range = required(by, "BY kA..kB");
  const size_t most = required(limit, "LIMIT n");
  Expression expression = query.expression();
  return jobs::reply_with_top(call, std::move(expression), query.range(range), most);
}

Job squeryfacets(Call& call) {
  Query query(call);
  std::optional<std::string_view> by;
  if (call.args.accept("by")) by = call.args.next();
  call.args.expect_end();
  const std::string_view range = required(by, "BY kA..kB");
  Expression expression = query.expression();
  return jobs::reply_with_facets(call, std::move(expression), query.range(range));
}

Job squerydraw(Call& call) {
  Query query(call);
  std::optional<size_t> count;
  std::optional<std::string_view> seed;
  while (!call.args.empty()) {
    if (!count && call.args.accept("count")) {
      count = call.args.count(0, "ERR COUNT must be an integer, and can't be negative");
    } else if (!seed && call.args.accept("seed")) {
      seed = call.args.next();
    } else {
      call.args.expect_end();
    }
  }
  const size_t most = required(count, "COUNT n");
  return jobs::reply_with_draw(call, query.expression(), most, seed);
}

}  // namespace

Rows set_queries() {
  constexpr KeyPositions kCountedAfterExpression{.count_at = 2};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"squery", -4, kRead, kCountedAfterExpression, squery,
       "expression numkeys key... [ASC | DESC] [AFTER member] [LIMIT limit]",
       "Lists the members of a set expression, or a page of them in order. Venn's own."},
      {"squerycard", -4, kRead, kCountedAfterExpression, squerycard,
       "expression numkeys key... [LIMIT limit]", "Counts a set expression. Venn's own."},
      {"squerytop", -4, kRead, kCountedAfterExpression, squerytop,
       "expression numkeys key... (BY range) (LIMIT limit)",
       "Ranks the members of a set expression by how many of some sets hold them. Venn's own."},
      {"squeryfacets", -4, kRead, kCountedAfterExpression, squeryfacets,
       "expression numkeys key... (BY range)",
       "Counts the members of a set expression in each of some sets. Venn's own."},
      {"squerydraw", -4, kRead, kCountedAfterExpression, squerydraw,
       "expression numkeys key... (COUNT count) [SEED seed]",
       "Draws distinct members of a set expression, checkably if seeded. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
