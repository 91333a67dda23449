#include "engine/rows/row_codec.h"

#include <array>
#include <charconv>

#include "common/text.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

// The first byte of a cell in a numeric column. A number from zero up is coded as twice its whole
// part, plus one if a fraction and a spelling follow.
enum Tag : uint8_t {
  kNoNumber = 0x01,
  kNegative = 0x02,  // Sixteen bytes and a spelling follow.
  kSmall = 0x10,     // Plus the code.
  kLarge = 0xD0,     // Plus the number of bytes of the code, which follow.
  kWord = 0xF0,      // Text follows.
};

// Text ends at a 0. Inside it, 0 and 1 are written as 1 1 and 1 2.
char* WriteText(Text text, char* to) {
  if (HasByteBelow(text, 2)) [[unlikely]] {
    for (const char c : text) {
      const bool escaped = c == 0 || c == 1;
      if (escaped) *to++ = 1;
      *to++ = static_cast<char>(escaped ? c + 1 : c);
    }
  } else {
    to = Copy(text, to);
  }
  *to = 0;
  return to + 1;
}

char* WriteBigEndian(Uint128 value, size_t bytes, char* to) {
  for (size_t i = bytes; i-- > 0; value >>= 8) to[i] = static_cast<char>(value);
  return to + bytes;
}

char* WriteNumber(Decimal number, Text spelling, char* to) {
  if (number < 0) {
    *to = kNegative;
    return WriteText(spelling, WriteBigEndian(static_cast<Uint128>(number), 16, to + 1));
  }
  const Int128 whole =
      number <= UINT64_MAX ? static_cast<uint64_t>(number) / kDecimalOne : number / kDecimalOne;
  const auto fraction = static_cast<uint32_t>(number - whole * kDecimalOne);
  const bool more = fraction != 0 || !spelling.empty();
  const auto code = static_cast<Uint128>(2 * whole + (more ? 1 : 0));
  if (code < kLarge - kSmall) {
    *to++ = static_cast<char>(kSmall + code);
  } else {
    size_t bytes = 1;
    while ((code >> (8 * bytes)) != 0) ++bytes;
    *to = static_cast<char>(kLarge + bytes);
    to = WriteBigEndian(code, bytes, to + 1);
  }
  return more ? WriteText(spelling, WriteBigEndian(fraction, 4, to)) : to;
}

char* WriteNumeric(const Cell& cell, char* to) {
  if (cell.number) return WriteNumber(*cell.number, cell.text, to);
  if (const std::optional<Decimal> number = ParseDecimal(cell.text)) {
    std::array<char, kMaxDecimalText> plain;
    const bool is_plain = Between(plain.data(), WriteDecimal(*number, plain.data())) == cell.text;
    return WriteNumber(*number, is_plain ? Text() : cell.text, to);
  }
  const bool missing = cell.text.empty() || cell.text == "-";
  *to = static_cast<char>(missing ? kNoNumber : kWord);
  return missing ? to + 1 : WriteText(cell.text, to + 1);
}

// Reads one row from the front. Descending cells have all their bits inverted.
class CellReader {
 public:
  CellReader(Text row, Arena& arena) : rest_(row), arena_(arena) {}

  void SetDescending(bool descending) { flip_ = descending ? 0xFF : 0; }

  Text ReadText() {
    const Text text = TakeText();
    const size_t size = text.size();
    if (flip_ == 0 && !HasByteBelow(text, 2)) return text;
    return arena_.Write(size, [&](char* to) {
      for (size_t i = 0; i < size; ++i) {
        const bool escaped = (static_cast<uint8_t>(text[i]) ^ flip_) == 1 && i + 1 < size;
        *to++ = static_cast<char>(escaped ? (text[++i] ^ flip_) - 1 : text[i] ^ flip_);
      }
      return to;
    });
  }

  Text ReadNumeric() {
    const uint8_t tag = ReadByte();
    if (tag == kNoNumber) return "-"_padded;
    if (tag == kWord) return ReadText();
    if (tag == kNegative) return Spelled(static_cast<Decimal>(ReadBigEndian(16)));
    const Uint128 code = ReadCode(tag);
    const auto whole = static_cast<Decimal>(code / 2 * kDecimalOne);
    if (code % 2 == 1) return Spelled(whole + static_cast<Decimal>(ReadBigEndian(4)));
    if (code > UINT64_MAX) return Plain(whole);
    return arena_.Write(20, [&](char* to) {
      return std::to_chars(to, to + 20, static_cast<uint64_t>(code / 2)).ptr;
    });
  }

  Text Skip(bool numeric) {
    const char* begin = rest_.data();
    const uint8_t tag = numeric ? ReadByte() : uint8_t{kWord};
    if (tag == kNegative || tag == kWord) {
      ReadBigEndian(tag == kNegative ? 16 : 0);
      TakeText();
    } else if (tag != kNoNumber && ReadCode(tag) % 2 == 1) {
      ReadBigEndian(4);
      TakeText();
    }
    return Between(begin, rest_.data());
  }

 private:
  Text TakeText() {
    const size_t size = rest_.find(static_cast<char>(flip_));
    if (size == Text::npos) FailOnCorruptData();
    const Text text = rest_.substr(0, size);
    rest_.remove_prefix(size + 1);
    return text;
  }

  Uint128 ReadCode(uint8_t tag) {
    return tag < kLarge ? static_cast<Uint128>(tag - kSmall) : ReadBigEndian(tag - kLarge);
  }

  uint8_t ReadByte() {
    if (rest_.empty()) FailOnCorruptData();
    const auto byte = static_cast<uint8_t>(rest_[0] ^ flip_);
    rest_.remove_prefix(1);
    return byte;
  }

  Uint128 ReadBigEndian(int bytes) {
    Uint128 value = 0;
    for (; bytes > 0; --bytes) value = value << 8 | ReadByte();
    return value;
  }

  Text Plain(Decimal number) {
    return arena_.Write(kMaxDecimalText, [&](char* to) { return WriteDecimal(number, to); });
  }

  Text Spelled(Decimal number) {
    const Text spelling = ReadText();
    return spelling.empty() ? Plain(number) : spelling;
  }

  Text rest_;
  Arena& arena_;
  uint8_t flip_ = 0;
};

}  // namespace

std::vector<std::string> ColumnNames(const pb::RowLayout& layout) {
  std::vector<std::string> names;
  for (const pb::RowLayout::Column& column : layout.columns()) names.push_back(column.name());
  return names;
}

RowCodec::RowCodec(const pb::RowLayout& layout) {
  if (layout.order_size() != layout.columns_size()) FailOnCorruptData();
  for (const pb::RowLayout::Order& order : layout.order()) {
    if (order.column() >= static_cast<size_t>(layout.columns_size())) FailOnCorruptData();
    const bool numeric =
        layout.columns(static_cast<int>(order.column())).type() == pb::RowLayout::NUMBER;
    order_.push_back({order.column(), numeric, order.descending()});
  }
}

Text RowCodec::Encode(const Cell* cells, Arena& arena) const {
  constexpr size_t kMostForNumber = 24;
  size_t limit = 0;
  for (const Part& part : order_) limit += 2 * cells[part.column].text.size() + kMostForNumber;
  return arena.Write(limit, [&](char* to) {
    for (const Part& part : order_) {
      const Cell& cell = cells[part.column];
      char* end = part.numeric ? WriteNumeric(cell, to) : WriteText(cell.text, to);
      for (; part.descending && to != end; ++to) *to = static_cast<char>(~*to);
      to = end;
    }
    return to;
  });
}

void RowCodec::Decode(Text row, Text* cells, Arena& arena) const {
  CellReader reader(row, arena);
  for (const Part& part : order_) {
    reader.SetDescending(part.descending);
    cells[part.column] = part.numeric ? reader.ReadNumeric() : reader.ReadText();
  }
}

Text RowCodec::EncodedCell(Text row, size_t column) const {
  Arena unused;
  CellReader reader(row, unused);
  for (const Part& part : order_) {
    reader.SetDescending(part.descending);
    const Text cell = reader.Skip(part.numeric);
    if (part.column == column) return cell;
  }
  FailOnCorruptData();
}

}  // namespace logmill
