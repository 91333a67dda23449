#include "common/text.h"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <numeric>

namespace logmill {
namespace {

size_t WidthOf(int32_t code_point) {
  if (code_point < 0x300) return 1;
  if ((U_GET_GC_MASK(code_point) & (U_GC_MN_MASK | U_GC_ME_MASK)) != 0) return 0;
  const int32_t width = u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

size_t EditDistance(Text a, Text b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (ToLower(c) == ToLower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string LowerCase(Text text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), ToLower);
  return lowered;
}

std::string ShellWord(Text text) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || Contains("_-+=.,:/@%", Text(&c, 1));
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  if (Printable(text) == text) return "'" + ReplaceAll(text, "'", "'\\''") + "'";
  return "$'" + Printable(ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "'", "\\'")) + "'";
}

std::vector<std::string> Split(Text text, Text separator) {
  std::vector<std::string> parts;
  for (size_t at = 0; (at = text.find(separator)) != Text::npos;) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

std::string ReplaceAll(Text text, Text from, Text to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != Text::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string Unescape(Text text) {
  std::string result;
  while (!text.empty()) {
    const size_t simple = text.size() >= 2 ? Text("tnr\\").find(text[1]) : Text::npos;
    if (text[0] == '\\' && simple != Text::npos) {
      result += "\t\n\r\\"[simple];
      text.remove_prefix(2);
    } else if (text.starts_with("\\x") && text.size() >= 4 && HexValue(text[2]) >= 0 &&
               HexValue(text[3]) >= 0) {
      result += static_cast<char>(HexValue(text[2]) * 16 + HexValue(text[3]));
      text.remove_prefix(4);
    } else {
      result += text[0];
      text.remove_prefix(1);
    }
  }
  return result;
}

int32_t TakeCodePoint(Text& text) {
  size_t size = 0;
  UChar32 code_point = 0;
  U8_NEXT(reinterpret_cast<const uint8_t*>(text.data()), size, text.size(), code_point);
  text.remove_prefix(code_point < 0 ? 1 : size);
  return code_point;
}

char* WriteCodePoint(int32_t code_point, char* to) {
  size_t size = 0;
  U8_APPEND_UNSAFE(reinterpret_cast<uint8_t*>(to), size, code_point);
  return to + size;
}

std::string Printable(Text text) {
  const auto* odd = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; });
  std::string result(text.begin(), odd);
  text.remove_prefix(result.size());
  while (!text.empty()) {
    const char* begin = text.data();
    const int32_t code_point = TakeCodePoint(text);
    const Text bytes = Between(begin, text.data());
    if (code_point >= 0 && u_iscntrl(code_point) == 0) {
      result += bytes;
    } else {
      for (const char c : bytes) result += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
  return result;
}

std::string PrintableLines(Text text) {
  std::string result = Printable(TakeUntil(text, '\n'));
  while (!text.empty()) result += "\n" + Printable(TakeUntil(text, '\n'));
  return result;
}

size_t DisplayWidth(Text text) {
  size_t width = 0;
  while (!text.empty()) width += WidthOf(TakeCodePoint(text));
  return width;
}

std::string Excerpt(Text text, size_t width) {
  std::string printable = Printable(text.substr(0, 16 * width));
  if (text.size() <= 16 * width && DisplayWidth(printable) <= width) return printable;
  Text rest = printable;
  const char* cut = rest.data();
  for (size_t used = 0; !rest.empty() && (used += WidthOf(TakeCodePoint(rest))) < width;) {
    cut = rest.data();
  }
  return fmt::format("{}…", Between(printable.data(), cut));
}

std::string WithCommas(std::string number) {
  const size_t begin = number.starts_with('-') ? 1 : 0;
  const size_t end = std::min(number.find('.'), number.size());
  if (!std::ranges::all_of(number.substr(begin, end - begin), IsDigit)) return number;
  for (size_t at = end; at > begin + 3;) number.insert(at -= 3, ",");
  return number;
}

std::string Plural(uint64_t count, Text noun) {
  return fmt::format("{} {}{}", WithCommas(count), noun, count == 1 ? "" : "s");
}

std::string SuggestName(Text wrong, const std::vector<std::string>& names) {
  std::string suggestion;
  size_t best = std::max<size_t>(2, wrong.size() / 2) + 1;
  for (const std::string& name : names) {
    const size_t distance =
        std::ranges::is_permutation(wrong, name) ? 1 : EditDistance(wrong, name);
    if (distance >= best || distance >= std::max(wrong.size(), name.size())) continue;
    best = distance;
    suggestion = fmt::format("; did you mean '{}'?", Printable(name));
  }
  return suggestion;
}

}  // namespace logmill
