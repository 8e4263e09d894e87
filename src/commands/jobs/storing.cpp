#include "venn/commands/jobs/storing.h"

#include "venn/commands/jobs/carrying.h"
#include "venn/commands/jobs/result_listing.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/db/prefetch.h"
#include "venn/engine/slices/last_step.h"

namespace venn::jobs {
namespace {

// Without a trace in the statistics, since the command has read them once already.
std::vector<SetView> current_sets(DatabaseHandle database, Texts keys) {
  std::vector<SetView> sets;
  sets.reserve(keys.size());
  for (const std::string_view key : keys) sets.emplace_back(database.find_live(key));
  return sets;
}

// Set algebra decides each member alone.
void decide_again(Texts members, std::span<const SetView> sets, const Formula& formula,
                  std::optional<Operator> carrying, Set result, ResultListing& listing) {
  const Expression now = formula(sets);
  const bool carries = carrying && has_deadlines(sets);
  for (const std::string_view member : members) {
    const bool is_present = now.contains(member);
    if (!is_present) {
      result.remove(member);
    } else {
      result.assign(member, carries ? carried_deadline(*carrying, sets, member) : kForever);
    }
    listing.correct(member, is_present);
  }
}

}  // namespace

std::vector<SetView> read_inputs(DatabaseHandle database, Texts keys) {
  std::vector<SetView> inputs;
  inputs.reserve(keys.size());
  for_each_key(database.stored(), keys,
               [&](std::string_view key) { inputs.emplace_back(database.read(key)); });
  return inputs;
}

void require_sets(std::span<const SetView> inputs) {
  for (const SetView input : inputs) {
    if (input.value() != nullptr && !input.value()->is_set()) throw WrongType();
  }
}

std::vector<SetView> read_sets(DatabaseHandle database, Texts keys) {
  std::vector<SetView> sets;
  sets.reserve(keys.size());
  for_each_key(database.stored(), keys,
               [&](std::string_view key) { sets.push_back(database.read_set(key)); });
  return sets;
}

Job store_result(Call& call, std::string_view destination, Texts keys, Formula formula,
                 Commit commit, std::optional<Operator> carrying, Texts own_command) {
  const SetContext& context = call.shared.sets;
  const std::vector<SetView> inputs = read_inputs(call.db, keys);
  Draft<> result{call.shared.reclaimer, nullptr};
  ResultListing listing(call, destination);
  {
    Expression expression = formula(inputs);
    Draft<StoringSink> draft(call.shared.reclaimer, destination, context);
    Evaluation evaluation(std::move(expression), context.dictionary, draft.value);
    while (evaluation.step()) co_await call.pause();
    result.value = draft.value.finish();
  }
  if (carrying) {
    // NOLINTNEXTLINE(misc-const-correctness): awaiting it runs it
    Job carried = carry_deadlines(call, *carrying, inputs, result.value);
    co_await carried;
    if (has_deadlines(inputs)) Set(result.value, context).compact();
  }
  if (!own_command.empty()) {
    Job listed = listing.list(result.view());  // NOLINT(misc-const-correctness): it is awaited
    co_await listed;
  }
  if (call.input_changes != nullptr) {
    const auto redo = [&](Texts members) {
      decide_again(members, current_sets(call.db, keys), formula, carrying,
                   Set(result.value, context), listing);
    };
    Job ending = reach_last_step(call, redo);  // NOLINT(misc-const-correctness): it is awaited
    co_await ending;
    Set(result.value, context).compact();
  }
  call.reply.integer(result.view().size());
  if (!own_command.empty()) listing.log(own_command);
  commit(std::move(result.value));
}

}  // namespace venn::jobs
