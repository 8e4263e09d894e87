#include "venn/config/event_classes.h"

namespace venn::event_class {
namespace {

unsigned parse_letters(std::string_view letters) {
  unsigned classes = 0;
  for (const char letter : letters) {
    if (letter != 'A' && kLetters.find(letter) == std::string_view::npos)
      throw ConfigError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
    classes |= letter == 'A' ? kAll : of(letter);
  }
  return classes;
}

std::string format_letters(unsigned classes) {
  std::string letters;
  if ((classes & kAll) == kAll) {
    letters = "A";
    classes &= ~kAll;
  }
  for (const char letter : kLetters) {
    if ((classes & of(letter)) != 0) letters += letter;
  }
  return letters;
}

}  // namespace

Codec codec(unsigned Config::* field) {
  return {[=](Config& config, Texts words) { config.*field = parse_letters(only_word(words)); },
          [=](const Config& config) { return Words{format_letters(config.*field)}; }};
}

}  // namespace venn::event_class
