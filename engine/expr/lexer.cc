#include "engine/expr/lexer.h"

#include "common/decimal.h"
#include "common/text.h"

namespace logmill {
namespace {

bool InWord(char c) {
  return IsLetter(c) || IsDigit(c) || Contains("_.-@$", Text(&c, 1)) ||
         static_cast<uint8_t>(c) >= 128;
}

// Only the quote and the backslash have escapes, so that a regular expression needs no doubling.
std::string TakeQuoted(Text& rest, const Place& place) {
  const char quote = rest[0];
  std::string text;
  for (size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return text;
    }
    if (rest[at] == '\\' && at + 1 < rest.size() && (rest[at + 1] == quote || rest[at + 1] == '\\'))
      ++at;
    text += rest[at];
  }
  place.Refuse("this quote is never closed");
}

std::pair<Token::Kind, std::string> TakeToken(Text& rest, const Place& place) {
  if (rest[0] == '"' || rest[0] == '\'') return {Token::Kind::kString, TakeQuoted(rest, place)};
  if (rest[0] == '`') return {Token::Kind::kQuotedName, TakeQuoted(rest, place)};
  for (const Text symbol : {"!=", "<=", ">=", "!~", "==", "=", "<", ">", "~", "(", ")", ","}) {
    if (TakePrefix(rest, symbol))
      return {Token::Kind::kSymbol, std::string(symbol == "==" ? "=" : symbol)};
  }
  const Text word = Between(rest.data(), std::ranges::find_if_not(rest, InWord));
  if (word.empty()) {
    place.Refuse(rest[0] == '&' || rest[0] == '|' || rest[0] == '!'
                     ? "conditions are joined with and, or and not"
                     : "this does not belong here; text goes in \"quotes\"");
  }
  rest.remove_prefix(word.size());
  return {ParseDecimal(word) ? Token::Kind::kNumber : Token::Kind::kWord, std::string(word)};
}

}  // namespace

std::vector<Token> Tokenize(const Place& start) {
  const Text source = *start.source;
  std::vector<Token> tokens;
  Place place = start;
  for (Text rest = Trim(source); !rest.empty(); rest = Trim(rest)) {
    place.offset = static_cast<size_t>(rest.data() - source.data());
    auto [kind, text] = TakeToken(rest, place);
    tokens.push_back(
        {kind, std::move(text), place.offset, static_cast<size_t>(rest.data() - source.data())});
  }
  tokens.push_back({Token::Kind::kEnd, "", source.size(), source.size()});
  return tokens;
}

}  // namespace logmill
