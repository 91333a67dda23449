#include <bitset>

#include "common/text.h"
#include "engine/format/batch.h"
#include "engine/format/json_string.h"
#include "engine/format/line_template.h"

namespace logmill {
namespace {

using Shape = Step::Shape;

size_t EndOfNumber(Text line, size_t begin) {
  size_t end = begin;
  if (end < line.size() && (line[end] == '-' || line[end] == '+')) ++end;
  while (end < line.size() && IsDigit(line[end])) ++end;
  return end == begin ? Text::npos : end;
}

size_t EndOfList(Text line, size_t begin) {
  for (size_t end = begin; (end = line.find(' ', end)) != Text::npos; ++end) {
    if (line.substr(end).starts_with(" : ")) {
      end += 2;
    } else if (end == begin || line[end - 1] != ',') {
      return end;
    }
  }
  return line.size();
}

size_t NextQuote(Text line, size_t from) {
  for (size_t quote = from; (quote = line.find('"', quote)) != Text::npos; ++quote) {
    if (!IsEscaped(line.substr(from), quote - from)) return quote;
  }
  return line.size();
}

size_t NextOfEither(Text line, size_t from, char one, char other) {
  const size_t first = line.find(one, from);
  return std::min(first, line.substr(0, first).find(other, from));
}

// The first place from `from` on where the field could end; npos if there is none.
size_t NextEnd(const Step& step, Text line, size_t from, bool has_escapes) {
  if (from > line.size()) return Text::npos;
  switch (step.shape) {
    case Shape::kNumber:
      return EndOfNumber(line, from);
    case Shape::kList:
      return EndOfList(line, from);
    case Shape::kQuoted:
      return has_escapes ? NextQuote(line, from) : std::min(line.find('"', from), line.size());
    case Shape::kStamp:
      return NextOfEither(line, from, ']', '[');
    case Shape::kRest:
      return line.size();
    case Shape::kWord:
      return std::min(NextOfEither(line, from, ' ', step.stop), line.size());
    case Shape::kText:
      break;
  }
  return std::min(line.find(step.stop, from), line.size());
}

// Spaces that stand twice leave a word out, and shift the fields after it.
bool IsEmptyWord(const Step& step, Text value) {
  return step.type != FieldType::kAnything && step.shape == Shape::kList && value.empty() &&
         !IsAbsent(value);
}

// The vector code checks no types. It takes any value that ends where the field first could.
bool VectorsWouldTake(const Step& step, Text value) {
  if (step.shape == Shape::kList)
    return std::ranges::all_of(value, [](char c) { return static_cast<signed char>(c) > ','; });
  if (step.type != FieldType::kUser && step.type != FieldType::kRequestLine) return true;
  return step.shape == Shape::kRest || !Contains(value, {&step.stop, 1});
}

class Search {
 public:
  // With `to_the_end`, no field is optional.
  Search(const std::vector<Step>& steps, bool has_escapes, bool to_the_end, Text line, Text* values)
      : steps_(steps),
        has_escapes_(has_escapes),
        to_the_end_(to_the_end),
        line_(line),
        values_(values) {}

  // Whether the line fits from this step on, with the step's field starting at `begin`.
  bool Fits(size_t index, size_t begin) {
    if (exhausted_[index]) return false;
    const Step& step = steps_[index];
    const bool open_ended = step.shape == Shape::kText || step.shape == Shape::kQuoted;
    for (size_t end = NextEnd(step, line_, begin + step.min_size, has_escapes_); end != Text::npos;
         end = open_ended ? NextEnd(step, line_, end + 1, has_escapes_) : Text::npos) {
      const Text rest = line_.substr(end);
      const bool goes_on =
          !step.last && rest.starts_with(step.stop) && rest.starts_with(step.literal);
      if (!goes_on && !step.EndsLine(rest)) continue;
      found_ = std::max(found_, index + 1);
      if ((goes_on && Fits(index + 1, end + step.literal.size())) ||
          (to_the_end_ ? step.last : step.may_end)) {
        values_[index] = line_.substr(begin, end - begin);
        return true;
      }
    }
    // Starting later would offer no other ends, and trying them again would take exponential time.
    exhausted_[index] = open_ended;
    return false;
  }

  [[nodiscard]] size_t found() const { return found_; }

 private:
  const std::vector<Step>& steps_;
  bool has_escapes_;
  bool to_the_end_;
  Text line_;
  Text* values_;
  std::bitset<kMaxTemplateFields> exhausted_;
  size_t found_ = 0;
};

}  // namespace

LineTemplate::Match LineTemplate::Read(Text line, Text* values) const {
  std::fill_n(values, steps_.size(), Text());
  if (!line.starts_with(prefix_)) return {false, 0};
  // Where a quote may be part of a value, only the fields after it can show that it is.
  if (!has_escapes_ && Search(steps_, false, true, line, values).Fits(0, prefix_.size()))
    return {true, steps_.size()};
  Search search(steps_, has_escapes_, false, line, values);
  const bool whole = search.Fits(0, prefix_.size());
  return {whole, search.found()};
}

bool LineTemplate::HaveTypes(const Text* values, Care care) const {
  for (size_t i = 0; i < steps_.size(); ++i) {
    const FieldType type = steps_[i].type;
    if (care != Care::kOfVectors && !json_escapes_ && IsEmptyWord(steps_[i], values[i]))
      return false;
    if (care == Care::kOfGuess && type == FieldType::kRequestLine && HasWordBeforeMethod(values[i]))
      return false;
    // Otherwise a user called "(192.0.2.1) - x" would turn the client into a site, and name its
    // own.
    const bool is_users_dash =
        type == FieldType::kClient && i > 0 && values[i] == "-" && steps_[i].literal == " (";
    if (care != Care::kOfVectors && is_users_dash) return false;
    if (type == FieldType::kAnything || IsMissing(values[i]) || HasType(values[i], type)) continue;
    // A client may send any name as its user, and "- " before it shows that nothing has shifted.
    const bool is_users_own = type == FieldType::kUser && i > 0 &&
                              (steps_[i - 1].literal.ends_with("- ") || values[i - 1] == "-");
    const bool only_for_guesses = is_users_own || type == FieldType::kStatus;
    const bool is_plain = care == Care::kOfVectors && VectorsWouldTake(steps_[i], values[i]);
    if (care == Care::kOfGuess || !(only_for_guesses || is_plain)) return false;
  }
  return true;
}

Text LineTemplate::TextAfter(size_t step, Text value, Text line) const {
  Text rest = Between(EndOf(value), EndOf(line));
  TakePrefix(rest, steps_[step].closer);
  return rest;
}

size_t LineTemplate::Unexplained(Text line, const Text* values) const {
  // Two addresses of these kinds in front tell more than any field at the end could.
  if (steps_[0].type == FieldType::kForwarded) return 0;
  size_t last = steps_.size() - 1;
  while (last > 0 && (values[last].data() == nullptr || steps_[last].shape == Step::Shape::kRest))
    --last;
  return TextAfter(last, values[last], line).size();
}

}  // namespace logmill
