#pragma once

#include "engine/simulation/model.h"

namespace venn::test::simulation {

// Some requests, and how the model answers the last of them.
struct Step {
  enum class Kind : uint8_t { kRead, kWrite, kTransaction, kWatch, kSave };

  Kind kind = Kind::kWrite;
  std::string requests;
  Members names;  // of the keys that it uses
  // The answer is for a command that chooses by itself. It is null if the client has gone.
  std::function<std::string(Model&, const Answer*)> run;
  bool is_script = false;
};

// Makes random steps for a client of one database.
class Workload {
 public:
  Workload(Random& random, size_t database) : random_(random), database_(database) {}

  // `deadline` is a time a little way ahead.
  Step next(int64_t deadline) {
    member_deadline_ = deadline + static_cast<int64_t>(random_.below(3));
    switch (random_.below(16)) {
      case 0:
      case 1:
        return read();
      case 2:
        return in_script(list(name(), name()));
      case 11:
        return in_script(write());
      case 3:
      case 4:
        return transaction(deadline);
      case 5:
        return pop(name(), random_.below(2) == 0 ? 300 : 1);
      case 6:
      case 10:
        return expire(name(), deadline);
      case 7:
        return rarity();
      case 8:
      case 9:
        return watch(name());
      default:
        return write();
    }
  }

 private:
  using Kind = Step::Kind;

  std::string name() { return "key" + std::to_string(random_.below(6)); }
  Key key(const std::string& text) const { return {database_, text}; }
  std::pair<char, std::string> operation() {
    const size_t choice = random_.below(3);
    return {"&|-" [choice], std::array { "SINTER", "SUNION", "SDIFF" }.at(choice)};
  }

  Step read() {
    if (random_.below(3) > 0) return list(name(), name());
    return {Kind::kRead, "KEYS key*", {}, [this](Model& model, const Answer*) {
              return brief_list(model.names_in(database_));
            }};
  }

  Step write() {
    const std::string a = name();
    const std::string b = name();
    switch (random_.below(12)) {
      case 0:
      case 1:
        return store(a, b, name());
      case 2:
        return store(a, b, a);
      case 3:
        return query(a, b, name(), name());
      case 4:
        return a == b ? remove(name()) : transfer(a, b, random_.below(2) == 0);
      case 5:
      case 6:
        return edit(a, '-');
      case 7:
      case 8:
        return add_until(a, random_.below(6) == 0 ? kForever : member_deadline_);
      default:
        return edit(a, '|');
    }
  }

  Step rarity() {
    switch (random_.below(6)) {
      case 0:
        return {Kind::kWrite, "FLUSHALL", {}, [](Model& model, const Answer*) {
                  model.erase_if([](const Key&, const Model::Entry&) { return true; });
                  return "+OK";
                }};
      case 1:
        return {Kind::kSave, "SAVE", {}, [](Model&, const Answer*) { return "+OK"; }};
      default:
        return move(name());
    }
  }

  // The script declares no key.
  static Step in_script(Step step) {
    step.is_script = true;
    step.requests.insert(0, std::string(step.kind == Kind::kRead ? "EVAL_RO" : "EVAL") +
                                R"lua( "return redis.call(unpack(ARGV))" 0 )lua");
    return step;
  }

  static Step watch(const std::string& watched) {
    return {
        Kind::kWatch, "WATCH " + watched, {watched}, [](Model&, const Answer*) { return "+OK"; }};
  }

  Members some_members(bool may_be_many) {
    Members members;
    for (size_t count = may_be_many && random_.below(2) == 0 ? 900 : 60; count > 0; --count)
      members.insert(member_at(random_.below(2000)));
    return members;
  }

  // Integers, and strings that the dictionary packs in different ways.
  std::string member_at(uint64_t index) {
    std::string number = std::to_string(index * 1000);
    if (random_.below(3) == 0) return number;
    if (index % 4 == 0) return "u" + number + "@example.com";
    if (index % 4 == 1)
      return std::to_string(10'000'000 + index) + "-0000-4abc-8def-" +
             std::to_string(999'999'999'999 - index);
    return "u" + number;
  }

  Step add_until(const std::string& target, int64_t deadline) {
    const Members members = some_members(true);
    std::string request = "SADDEX " + target;
    if (deadline != kForever) request += " PXAT " + std::to_string(deadline);
    request += " MEMBERS " + std::to_string(members.size());
    for (const std::string& member : members) request += ' ' + member;
    return {Kind::kWrite, request, {target}, [=, this](Model& model, const Answer*) {
              Model::Entry entry = model.at(key(target));
              const bool is_due = deadline <= model.now;
              bool changes = false;
              for (const std::string& member : members) {
                changes |= is_due ? entry.members.erase(member) > 0
                                  : entry.members.insert(member).second ||
                                        entry.deadline_of(member) != deadline;
                entry.member_deadlines[member] = deadline;
              }
              if (changes) model.put(key(target), std::move(entry));
              return brief(changes || (!is_due && deadline != kForever) ? 1 : 0);
            }};
  }

  static Model::Entry stored_result(char op, const Model::Entry& left, const Model::Entry& right) {
    Model::Entry result{combine(op, left.members, right.members), {}};
    for (const std::string& member : result.members) {
      const int64_t first = left.members.contains(member) ? left.deadline_of(member) : 0;
      const int64_t second = right.members.contains(member) ? right.deadline_of(member) : 0;
      const int64_t carried = op == '&' ? std::min(first, second) : std::max(first, second);
      if (carried != kForever) result.member_deadlines[member] = carried;
    }
    return result;
  }

  Step edit(const std::string& target, char op) {
    const Members members = some_members(op == '|');
    std::string request = (op == '|' ? "SADD " : "SREM ") + target;
    for (const std::string& member : members) request += ' ' + member;
    return {Kind::kWrite, request, {target}, [=, this](Model& model, const Answer*) {
              const Model::Entry& old = model.at(key(target));
              Members now = combine(op, old.members, members);
              const size_t changed = combine('^', now, old.members).size();
              if (changed > 0)
                model.put(key(target), {std::move(now), old.deadline, old.member_deadlines});
              return brief(changed);
            }};
  }

  Step remove(const std::string& target) {
    return {Kind::kWrite, "DEL " + target, {target}, [=, this](Model& model, const Answer*) {
              const bool existed = model.has(key(target));
              model.erase(key(target));
              return brief(existed ? 1 : 0);
            }};
  }

  Step store(const std::string& to, const std::string& a, const std::string& b) {
    const auto chosen = operation();
    const std::string request = chosen.second + "STORE " + to + ' ' + a + ' ' + b;
    return {Kind::kWrite, request, {to, a, b}, [=, this](Model& model, const Answer*) {
              return brief(model.put(
                  key(to), stored_result(chosen.first, model.at(key(a)), model.at(key(b)))));
            }};
  }

  Step list(const std::string& a, const std::string& b) {
    const auto chosen = operation();
    const std::string whole = random_.below(2) == 0 ? "SMEMBERS " + a : "SORT " + a + " ALPHA";
    const std::string request = a == b ? whole : chosen.second + ' ' + a + ' ' + b;
    return {Kind::kRead, request, {a, b}, [=, this](Model& model, const Answer*) {
              return brief_list(combine(a == b ? '|' : chosen.first, model[key(a)], model[key(b)]));
            }};
  }

  Step query(const std::string& to, const std::string& a, const std::string& b,
             const std::string& c) {
    if (random_.below(3) == 0) return majority(to, a, b, c);
    const char inner = "&|-^"[random_.below(4)];
    const char outer = "&|-^"[random_.below(4)];
    const std::string expression = std::string("(k1") + inner + "k2)" + outer + "k3" + outer + "k2";
    const std::string request =
        "SQUERYSTORE " + to + ' ' + expression + " 3 " + a + ' ' + b + ' ' + c;
    return {Kind::kWrite, request, {to, a, b, c}, [=, this](Model& model, const Answer*) {
              const Members first = combine(inner, model[key(a)], model[key(b)]);
              const Members second = combine(outer, first, model[key(c)]);
              return brief(model.put(key(to), {combine(outer, second, model[key(b)]), {}}));
            }};
  }

  Step majority(const std::string& to, const std::string& a, const std::string& b,
                const std::string& c) {
    const std::string request =
        "SQUERYSTORE " + to + " atleast(2,k1..k3) 3 " + a + ' ' + b + ' ' + c;
    return {Kind::kWrite, request, {to, a, b, c}, [=, this](Model& model, const Answer*) {
              const Members both = combine('&', model[key(a)], model[key(b)]);
              const Members either = combine('|', model[key(a)], model[key(b)]);
              const Members most = combine('|', both, combine('&', either, model[key(c)]));
              return brief(model.put(key(to), {most, {}}));
            }};
  }

  Step pop(const std::string& from, size_t count) {
    const std::string request = "SPOP " + from + ' ' + std::to_string(count);
    return {Kind::kWrite, request, {from}, [=, this](Model& model, const Answer* answer) {
              Model::Entry left = model.at(key(from));
              Members popped;
              const size_t wanted = std::min(count, left.members.size());
              for (const Answer& member : answer->items) {
                if (left.members.erase(member.text) > 0) popped.insert(member.text);
              }
              if (wanted > 0) model.put(key(from), left);
              return popped.size() == wanted ? brief_list(popped) : "other members";
            }};
  }

  Step transfer(const std::string& from, const std::string& to, bool copies) {
    const std::string request =
        copies ? "COPY " + from + ' ' + to + " REPLACE" : "RENAME " + from + ' ' + to;
    return {Kind::kWrite, request, {from, to}, [=, this](Model& model, const Answer*) {
              if (!model.has(key(from))) return copies ? ":0" : "error";
              model.put(key(to), model.at(key(from)));
              if (!copies) model.erase(key(from));
              return copies ? ":1" : "+OK";
            }};
  }

  Step move(const std::string& moved) {
    const Key target = {1 - database_, moved};
    const std::string request = "MOVE " + moved + ' ' + std::to_string(target.first);
    return {Kind::kWrite, request, {moved}, [=, this](Model& model, const Answer*) {
              if (!model.has(key(moved)) || model.has(target)) return ":0";
              model.put(target, model.at(key(moved)));
              model.erase(key(moved));
              return ":1";
            }};
  }

  Step expire(const std::string& target, int64_t deadline) {
    const std::string request = "PEXPIREAT " + target + ' ' + std::to_string(deadline);
    return {Kind::kWrite, request, {target}, [=, this](Model& model, const Answer*) {
              Model::Entry entry = model.at(key(target));
              entry.deadline = deadline;
              return brief(model.put(key(target), std::move(entry)) > 0 ? 1 : 0);
            }};
  }

  Step transaction(int64_t deadline) {
    std::vector<Step> parts = {write(), write()};
    if (random_.below(4) == 0) parts = {list(name(), name()), list(name(), name())};
    if (random_.below(2) == 0) parts.push_back(list(name(), name()));
    if (random_.below(3) == 0) parts.push_back(expire(name(), deadline));
    Step whole{Kind::kTransaction, "MULTI\n", {}, [parts](Model& model, const Answer*) {
                 std::string joined;
                 for (const Step& part : parts) joined += part.run(model, nullptr) + ';';
                 return joined;
               }};
    for (const Step& part : parts) {
      whole.requests += part.requests + '\n';
      whole.names.insert(part.names.begin(), part.names.end());
    }
    whole.requests += "EXEC";
    return whole;
  }

  Random& random_;
  size_t database_;
  int64_t member_deadline_ = 0;
};

}  // namespace venn::test::simulation
