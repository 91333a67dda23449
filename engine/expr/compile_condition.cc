#include <compare>
#include <set>

#include "common/decimal.h"
#include "engine/expr/arguments.h"
#include "engine/expr/clock.h"
#include "engine/expr/compiler.h"

namespace logmill {
namespace {

using Kind = Syntax::Kind;

void RemoveRows(Rows& rows, const Rows& unwanted) {
  auto next = unwanted.begin();
  KeepRows(rows, [&](uint32_t row) {
    const bool found = next != unwanted.end() && *next == row;
    next += found ? 1 : 0;
    return !found;
  });
}

Condition Not(Condition condition) {
  return [condition = std::move(condition), met = Rows()](const Scope& scope, Rows& rows) mutable {
    condition(scope, met = rows);
    RemoveRows(rows, met);
  };
}

Condition All(std::vector<Condition> conditions) {
  return [conditions = std::move(conditions)](const Scope& scope, Rows& rows) {
    for (const Condition& condition : conditions) condition(scope, rows);
  };
}

// Each condition is tried only on the rows that the earlier ones did not take.
Condition Any(std::vector<Condition> conditions) {
  return Not(
      [conditions = std::move(conditions), met = Rows()](const Scope& scope, Rows& rest) mutable {
        for (size_t i = 0; i < conditions.size() && !rest.empty(); ++i) {
          conditions[i](scope, met = rest);
          if (!met.empty()) RemoveRows(rest, met);
        }
      });
}

// Times compare as text, so a constant must be spelled as they are.
Syntax AsTime(Syntax operand) {
  if (operand.kind != Kind::kString && operand.kind != Kind::kNumber) return operand;
  const Timestamp stamp = ReadTimestamp(operand.text);
  if (stamp.kind != Timestamp::Kind::kLocal) {
    operand.place.Refuse(
        "expected a time such as \"2026-06-21 14:05\"; --since and --until take offsets too");
  }
  Arena arena;
  return {Kind::kString, std::string(TimeText(stamp.wall, arena)), operand.place, {}};
}

enum class CompareAs { kText, kNumbers, kWhatTheyAre };

// A missing value, and a word beside a number, is neither less nor greater than anything.
std::partial_ordering Order(Text left, Text right, std::optional<Decimal> right_number,
                            CompareAs mode) {
  if (IsMissing(left) || IsMissing(right)) return std::partial_ordering::unordered;
  if (mode != CompareAs::kText) {
    const std::optional<Decimal> left_number = ParsePaddedDecimal(left);
    if (!right_number) right_number = ParseDecimal(right);
    if (left_number && right_number) return *left_number <=> *right_number;
    if (mode == CompareAs::kNumbers) return std::partial_ordering::unordered;
  }
  return left <=> right;
}

}  // namespace

Condition Compiler::CompileCondition(const Syntax& syntax) {
  if (syntax.kind == Kind::kCompare) return CompileComparison(syntax);
  if (syntax.kind == Kind::kIn) return CompileMembership(syntax);
  if (syntax.kind == Kind::kNot) return Not(CompileCondition(syntax.operands[0]));
  if (syntax.kind == Kind::kAnd || syntax.kind == Kind::kOr) {
    std::vector<Condition> parts;
    for (const Syntax& operand : syntax.operands) parts.push_back(CompileCondition(operand));
    return syntax.kind == Kind::kOr ? Any(std::move(parts)) : All(std::move(parts));
  }
  Value value = CompileValue(syntax);
  if (syntax.kind != Kind::kCall || !syntax.text.starts_with("is_")) {
    syntax.place.Refuse("this is a value; a filter compares it, as in status = 404");
  }
  return TestValue(std::move(value), [](Text answer) { return answer == "true"; });
}

Condition Compiler::CompileComparison(const Syntax& comparison) {
  const Syntax& left = comparison.operands[0];
  const Syntax& right = comparison.operands[1];
  if (comparison.text == "~") {
    return TestValue(CompileValue(left), [regex = RegexArgument(right)](Text text) {
      return regex->Matches(OrMissing(text));
    });
  }

  const bool equality = comparison.text == "=";
  const Value lefts = CompileValue(IsTime(right) ? AsTime(left) : left);
  // A filter may have thousands of constants, so a constant gets no column.
  const bool is_constant = right.kind == Kind::kString || right.kind == Kind::kNumber;
  const Value rights = is_constant ? Value() : CompileValue(right);
  const auto fixed = std::make_shared<ByteBuffer>(IsTime(left) ? AsTime(right).text : right.text);
  const bool with_string = left.kind == Kind::kString || right.kind == Kind::kString;
  CompareAs mode = equality || with_string ? CompareAs::kText : CompareAs::kWhatTheyAre;
  if ((IsNumeric(left) || IsNumeric(right)) && !(equality && with_string) && !IsTime(left) &&
      !IsTime(right))
    mode = CompareAs::kNumbers;
  const std::optional<Decimal> constant =
      right.kind == Kind::kNumber ? ParseDecimal(right.text) : std::nullopt;
  const bool less = comparison.text.starts_with('<');
  const bool greater = comparison.text.starts_with('>');
  const bool equal = comparison.text.ends_with('=');

  return [=](const Scope& scope, Rows& rows) {
    const Column a = lefts(scope, rows);
    const Column others = rights ? rights(scope, rows) : nullptr;
    const Text same = fixed->text();
    KeepRows(rows, [&](uint32_t row) {
      const Text b = others != nullptr ? others[row] : same;
      if (equality && OrMissing(a[row]) == OrMissing(b)) return true;
      if (equality && mode == CompareAs::kText) return false;
      const std::partial_ordering order = Order(a[row], b, constant, mode);
      return (less && std::is_lt(order)) || (greater && std::is_gt(order)) ||
             (equal && std::is_eq(order));
    });
  };
}

Condition Compiler::CompileMembership(const Syntax& membership) {
  std::set<std::string, std::less<>> texts;
  std::set<Decimal> numbers;
  for (const Syntax& member : std::span(membership.operands).subspan(1)) {
    texts.emplace(OrMissing(StringArgument(member)));
    if (member.kind == Kind::kNumber) numbers.insert(ParseDecimal(member.text).value_or(0));
  }
  return TestValue(CompileValue(membership.operands[0]), [texts, numbers](Text text) {
    const std::optional<Decimal> number = numbers.empty() ? std::nullopt : ParseDecimal(text);
    return (number && numbers.contains(*number)) || texts.contains(OrMissing(text));
  });
}

}  // namespace logmill
