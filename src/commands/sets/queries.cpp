#include "venn/commands/families.h"
#include "venn/commands/jobs/paging.h"
#include "venn/commands/jobs/questions.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/commands/jobs/storing.h"
#include "venn/commands/sets/query_arguments.h"
#include "venn/commands/sets/required_keys.h"
#include "venn/core/algebra/expression_parser.h"
#include "venn/core/floats.h"

namespace venn::families {
namespace {

// What every query begins with. Its keys are read only once its options are known to be good.
class Query {
 public:
  explicit Query(Call& call)
      : call_(call), text_(call.args.next()), keys_(take_counted_keys(call.args)) {
    demand_keys(call.db, take_required_keys(call.args, keys_));
  }

  Expression expression() { return read_expression(call_, text_, inputs()); }
  std::vector<SetView> range(std::string_view text) {
    const std::span<const SetView> named = parse_range(text, inputs());
    return {named.begin(), named.end()};
  }
  SortedSetView scores(std::string_view text) { return parse_scored_key(text, inputs()); }

 private:
  std::span<const SetView> inputs() {
    if (inputs_.empty()) inputs_ = jobs::read_inputs(call_.db, keys_);
    return inputs_;
  }

  Call& call_;
  std::string_view text_;
  Texts keys_;
  std::vector<SetView> inputs_;
};

template <typename T>
T required(const std::optional<T>& option, std::string_view syntax) {
  if (!option) throw CommandError("ERR syntax error: " + std::string(syntax) + " is required");
  return *option;
}

struct PageOptions {
  explicit PageOptions(Arguments& args) {
    while (!args.empty()) take_one(args);
    if (scores.are_shown && !by) throw CommandError("ERR syntax error: WITHSCORES needs BY");
  }

  void take_one(Arguments& args) {
    if (!has_direction && args.accept("asc")) {
      has_direction = true;
    } else if (!has_direction && args.accept("desc")) {
      has_direction = page.descends = true;
    } else if (!by && args.accept("by")) {
      if (page.after) throw CommandError("ERR syntax error: BY must come before AFTER");
      by = args.next();
    } else if (!page.after && args.accept("after")) {
      if (by) scores.after = take_score(args);
      page.after = args.next();
    } else if (!has_offset && args.accept("offset")) {
      has_offset = true;
      page.offset = args.count(0, "ERR OFFSET must be an integer, and can't be negative");
    } else if (!scores.are_shown && args.accept("withscores")) {
      scores.are_shown = true;
    } else if (args.accept("limit")) {
      page.limit = take_limit_value(args);
    } else {
      refuse_option(args, {"asc", "desc", "by", "after", "offset", "withscores"});
    }
  }

  static double take_score(Arguments& args) {
    const std::optional<double> score = parse_double(args.next());
    if (!score) throw CommandError("ERR with BY, AFTER takes a score and then a member");
    return *score;
  }

  jobs::Page page;
  jobs::PageScores scores;
  std::optional<std::string_view> by;
  bool has_direction = false;
  bool has_offset = false;
};

Job squery(Call& call) {
  Query query(call);
  PageOptions options(call.args);
  if (options.by) {
    options.scores.set = query.scores(*options.by);
    return jobs::reply_with_page(call, query.expression(), options.page, options.scores);
  }
  if (options.has_direction || options.page.after || options.has_offset)
    return jobs::reply_with_page(call, query.expression(), options.page);
  return jobs::reply_with_members(call, query.expression(), options.page.limit);
}

Job squerycard(Call& call) {
  Query query(call);
  size_t limit = SIZE_MAX;
  while (!call.args.empty()) {
    if (!call.args.accept("limit")) refuse_option(call.args, {});
    limit = take_limit_value(call.args);
  }
  return jobs::reply_with_count(call, query.expression(), limit);
}

Job squerytop(Call& call) {
  Query query(call);
  std::optional<std::string_view> by;
  std::optional<size_t> limit;
  std::optional<std::string_view> jaccard;
  while (!call.args.empty()) {
    if (!by && call.args.accept("by")) {
      by = call.args.next();
    } else if (!limit && call.args.accept("limit")) {
      limit = take_limit_value(call.args);
    } else if (!jaccard && call.args.accept("jaccard")) {
      jaccard = call.args.next();
    } else {
      refuse_option(call.args, {"by", "limit", "jaccard"});
    }
  }
  const std::string_view range = required(by, "BY kA..kB");
  const size_t most = required(limit, "LIMIT n");
  const auto sizes = jaccard ? std::optional(query.scores(*jaccard)) : std::nullopt;
  Expression expression = query.expression();
  return jobs::reply_with_top(call, std::move(expression), query.range(range), most, sizes);
}

Job squeryfacets(Call& call) {
  Query query(call);
  std::optional<std::string_view> by;
  if (call.args.accept("by")) by = call.args.next();
  if (!call.args.empty()) refuse_option(call.args, {"by"});
  const std::string_view range = required(by, "BY kA..kB");
  Expression expression = query.expression();
  return jobs::reply_with_facets(call, std::move(expression), query.range(range));
}

Job squerystats(Call& call) {
  Query query(call);
  std::optional<std::string_view> of;
  std::optional<std::string_view> by;
  while (!call.args.empty()) {
    if (!of && call.args.accept("of")) {
      of = call.args.next();
    } else if (!by && call.args.accept("by")) {
      by = call.args.next();
    } else {
      refuse_option(call.args, {"of", "by"});
    }
  }
  const SortedSetView scores = query.scores(required(of, "OF kN"));
  Expression expression = query.expression();
  auto groups = by ? std::optional(query.range(*by)) : std::nullopt;
  return jobs::reply_with_statistics(call, std::move(expression), scores, std::move(groups));
}

Job squeryexport(Call& call) {
  Query query(call);
  const roaring::Width width = take_roaring_width(call.args);
  if (!call.args.empty()) refuse_option(call.args, {"roaring32", "roaring64"});
  return jobs::reply_with_roaring(call, query.expression(), width);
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
      refuse_option(call.args, {"count", "seed"});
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
       "expression numkeys key... [REQUIRE range] [BY scores] [ASC | DESC] [AFTER [score] member] "
       "[OFFSET offset] "
       "[LIMIT limit] [WITHSCORES]",
       "Lists the members of a set expression, or a page of them in order or by score. Venn's "
       "own."},
      {"squerycard", -4, kRead, kCountedAfterExpression, squerycard,
       "expression numkeys key... [REQUIRE range] [LIMIT limit]",
       "Counts a set expression. Venn's own."},
      {"squerytop", -4, kRead, kCountedAfterExpression, squerytop,
       "expression numkeys key... [REQUIRE range] (BY range) (LIMIT limit) [JACCARD sizes]",
       "Ranks the members of a set expression by how many of some sets hold them. Venn's own."},
      {"squeryfacets", -4, kRead, kCountedAfterExpression, squeryfacets,
       "expression numkeys key... [REQUIRE range] (BY range)",
       "Counts the members of a set expression in each of some sets. Venn's own."},
      {"squerystats", -4, kRead, kCountedAfterExpression, squerystats,
       "expression numkeys key... [REQUIRE range] (OF scores) [BY range]",
       "Gives the count, sum, least and greatest of a set expression's scores. Venn's own."},
      {"squeryexport", -5, kRead, kCountedAfterExpression, squeryexport,
       "expression numkeys key... [REQUIRE range] (ROARING32 | ROARING64)",
       "Returns a set expression as a Roaring bitmap. Venn's own."},
      {"squerydraw", -4, kRead, kCountedAfterExpression, squerydraw,
       "expression numkeys key... [REQUIRE range] (COUNT count) [SEED seed]",
       "Draws distinct members of a set expression, checkably if seeded. Venn's own."},
  });
  return kRows;
}

}  // namespace venn::families
