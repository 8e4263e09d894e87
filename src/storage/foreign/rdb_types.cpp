#include "venn/storage/foreign/rdb_types.h"

#include <algorithm>
#include <array>

namespace venn::rdb {
namespace {

// A form is described by composing these steps. Each takes at least one byte, so a false count
// ends at the end of the input.
using Step = void (*)(Decoder&);

void number(Decoder& in) { in.length(); }
void text(Decoder& in) { in.string(); }

template <size_t Count>
void raw(Decoder& in) {
  in.bytes().take(Count);
}

template <Step... Steps>
void all(Decoder& in) {
  (Steps(in), ...);
}

// A count, and that many of these.
template <Step... Steps>
void each(Decoder& in) {
  for (uint64_t left = in.length(); left > 0; --left) all<Steps...>(in);
}

constexpr Step kTime = raw<8>;
constexpr Step kRawId = raw<16>;
constexpr Step kId = all<number, number>;

template <int Revision>
void consumer_group(Decoder& in) {
  all<text, kId>(in);               // name, last delivered
  if (Revision >= 2) number(in);    // entries read
  each<kRawId, kTime, number>(in);  // pending entries
  constexpr Step kTimes = Revision >= 3 ? raw<16> : kTime;
  each<text, kTimes, each<kRawId>>(in);  // consumers
  if (Revision >= 5) each<kRawId>(in);   // entries handed back
}

template <int Revision>
void stream(Decoder& in) {
  all<each<text, text>, number, kId>(in);        // nodes, length, last id
  if (Revision >= 2) all<kId, kId, number>(in);  // first id, last deleted, entries added
  each<consumer_group<Revision>>(in);
  // Idempotent producers: two limits, each producer's ids, two counters.
  if (Revision >= 4) all<number, number, each<text, each<text, kId>>, number, number>(in);
}

void sparse_array(Decoder& in) {
  uint64_t left = in.length();
  if (in.length() != 0) number(in);  // where the next insertion goes
  for (; left > 0; --left) {
    number(in);  // index
    const uint64_t tag = in.length();
    if (tag > 3) in.bytes().fail("an array element has an unknown tag");
    tag == 1 || tag == 2 ? raw<8>(in) : text(in);
  }
}

struct NumberedForm {
  uint8_t number;
  ForeignForm form;
};

constexpr auto kCommonForms = std::to_array<NumberedForm>({
    {1, {"list", each<text>}},
    {7, {"module", skip_module_record}},
    {10, {"list", text}},
    {14, {"list", each<text>}},
    {15, {"stream", stream<1>}},
    {18, {"list", each<number, text>}},
    {19, {"stream", stream<2>}},
    {21, {"stream", stream<3>}},
});

constexpr auto kRedisForms = std::to_array<NumberedForm>({
    {26, {"stream", stream<4>}},
    {27, {"stream", stream<5>}},
    {28, {"array", sparse_array}},
});
const ForeignForm* find_form(std::span<const NumberedForm> forms, uint8_t number) {
  const auto found = std::ranges::find(forms, number, &NumberedForm::number);
  return found == forms.end() ? nullptr : &found->form;
}

}  // namespace

const ForeignForm* foreign_form(uint8_t number, Dialect dialect) {
  if (const ForeignForm* form = find_form(kCommonForms, number)) return form;
  return dialect == Dialect::kValkey ? nullptr : find_form(kRedisForms, number);
}

void skip_module_record(Decoder& decoder) {
  // Tags from 1: signed, unsigned, float, double, string. Tag 0 ends the record.
  constexpr std::array<Step, 5> kFields = {number, number, raw<4>, raw<8>, text};
  number(decoder);
  while (const uint64_t tag = decoder.length()) {
    if (tag > kFields.size()) decoder.bytes().fail("a module's field has an unknown tag");
    kFields[tag - 1](decoder);
  }
}

void read_slot_import(Decoder& decoder, std::bitset<kHashSlots>& slots) {
  text(decoder);  // the import's name
  for (uint64_t ranges = decoder.length(); ranges > 0; --ranges) {
    const uint64_t first = decoder.length();
    const uint64_t last = decoder.length();
    if (first > last || last >= kHashSlots) decoder.bytes().fail("an import's slots are malformed");
    slots |= (std::bitset<kHashSlots>().set() >> (kHashSlots - 1 - (last - first))) << first;
  }
}

}  // namespace venn::rdb
