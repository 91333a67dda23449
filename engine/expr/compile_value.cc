#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "engine/expr/agents.h"
#include "engine/expr/arguments.h"
#include "engine/expr/compiler.h"
#include "engine/expr/functions.h"

namespace logmill {
namespace {

using Kind = Syntax::Kind;

struct Signature {
  Text name;
  size_t fewest;
  size_t most;
  Text example;
};

constexpr auto kFunctions = std::to_array<Signature>({
    {"prefix", 2, 2, "prefix(path, 2)"},
    {"extract", 2, 2, "extract(url, \"^/item/([0-9]+)\")"},
    {"param", 1, 2, "param(\"utm_source\")"},
    {"cookie", 2, 2, "cookie(http_cookie, \"uid\")"},
    {"lower", 1, 1, "lower(url)"},
    {"decode", 1, 1, "decode(url)"},
    {"domain", 1, 1, "domain(referer)"},
    {"mask", 1, 1, "mask(host)"},
    {"is_bot", 1, 1, "is_bot(agent)"},
    {"is_static", 1, 1, "is_static(path)"},
    {"browser", 1, 1, "browser(agent)"},
    {"os", 1, 1, "os(agent)"},
    {"hour", 1, 1, "hour(time)"},
    {"weekday", 1, 1, "weekday(time)"},
    {"number", 1, 1, "number(c5)"},
    {"join", 2, 64, "join(host, agent)"},
});

void CheckCall(const Syntax& call) {
  const auto* const function = std::ranges::find(kFunctions, call.text, &Signature::name);
  if (function == kFunctions.end()) {
    Names names;
    for (const Signature& known : kFunctions) names.emplace_back(known.name);
    const std::string suggestion = SuggestName(call.text, names);
    call.place.Refuse(fmt::format(
        "there is no function '{}'{}", Printable(call.text),
        suggestion.empty() ? fmt::format("; there are {}", fmt::join(names, ", ")) : suggestion));
  }
  if (call.operands.size() < function->fewest || call.operands.size() > function->most) {
    call.place.Refuse(fmt::format("{} is used as in {}", call.text, function->example));
  }
}

size_t Depth(const Syntax& argument) {
  const size_t depth = ParseNumber<size_t>(argument.text).value_or(0);
  if (argument.kind != Kind::kNumber || depth == 0)
    argument.place.Refuse("expected a whole number from 1 up");
  return depth;
}

Value Constant(Text text) {
  return [text = std::make_shared<ByteBuffer>(text), storage = std::vector<Text>()](
             const Scope& scope, const Rows& /*rows*/) mutable -> Column {
    if (storage.size() < scope.batch.height()) storage.resize(scope.batch.height(), text->text());
    return storage.data();
  };
}

Value TrueOrFalse(Condition condition) {
  return [condition = std::move(condition), storage = std::vector<Text>(), met = Rows()](
             const Scope& scope, const Rows& rows) mutable -> Column {
    Text* out = RoomFor(scope.batch.height(), storage);
    condition(scope, met = rows);
    for (const uint32_t row : rows) out[row] = "false"_padded;
    for (const uint32_t row : met) out[row] = "true"_padded;
    return out;
  };
}

// Every line has these two, though a field of its own by that name comes first.
Value Origin(size_t column, bool is_file) {
  return [column, is_file, storage = std::vector<Text>()](const Scope& scope,
                                                          const Rows& rows) mutable -> Column {
    const Column own = scope.batch.columns[column];
    const Text origin = scope.batch.arena.Keep(is_file ? scope.file : scope.worker);
    Text* out = RoomFor(scope.batch.height(), storage);
    for (const uint32_t row : rows) out[row] = IsAbsent(own[row]) ? origin : own[row];
    return out;
  };
}

}  // namespace

bool Compiler::IsNumeric(const Syntax& syntax) const {
  return syntax.kind == Kind::kNumber ||
         (syntax.kind == Kind::kCall && IndexOf(Names{"number", "hour", "weekday"}, syntax.text)) ||
         (syntax.kind == Kind::kField && IndexOf(numeric_fields_, syntax.text));
}

bool Compiler::IsTime(const Syntax& syntax) const {
  return syntax.kind == Kind::kField && syntax.text == "time" && !time_is_text_;
}

Value Compiler::CompileField(const std::string& name, const Place& place) {
  const size_t column = AddName(columns_, name);
  if (name == "file" || name == "worker") return Origin(column, name == "file");
  fields_.push_back({name, column, place});
  return [column](const Scope& scope, const Rows& /*rows*/) { return scope.batch.columns[column]; };
}

Value Compiler::CompileValue(const Syntax& syntax) {
  if (IsTime(syntax)) {
    time_use_ = syntax.place;
    return [](const Scope& scope, const Rows& /*rows*/) { return scope.time; };
  }
  if (syntax.kind == Kind::kField) return CompileField(syntax.text, syntax.place);
  if (syntax.kind == Kind::kString || syntax.kind == Kind::kNumber) return Constant(syntax.text);
  if (syntax.kind == Kind::kCall) return CompileCall(syntax);
  return TrueOrFalse(CompileCondition(syntax));
}

Value Compiler::CompileJoin(const std::vector<Syntax>& parts) {
  if (parts.size() == 1) return CompileValue(parts[0]);
  std::vector<Value> values;
  values.reserve(parts.size());
  for (const Syntax& part : parts) values.push_back(CompileValue(part));
  return [values, columns = std::vector<Column>(), cells = std::vector<Text>(),
          storage = std::vector<Text>()](const Scope& scope, const Rows& rows) mutable -> Column {
    columns.clear();
    for (const Value& value : values) columns.push_back(value(scope, rows));
    Text* out = RoomFor(scope.batch.height(), storage);
    for (const uint32_t row : rows) {
      cells.clear();
      for (const Column column : columns) cells.push_back(OrMissing(column[row]));
      out[row] = Joined(cells, scope.batch.arena);
    }
    return out;
  };
}

Value Compiler::CompileCall(const Syntax& call) {
  CheckCall(call);
  const Text name = call.text;
  const Syntax& first = call.operands.front();
  const Syntax& last = call.operands.back();
  if (name == "join") return CompileJoin(call.operands);
  Value input = name == "param" && call.operands.size() == 1 ? CompileField("query", call.place)
                                                             : CompileValue(first);
  if (name == "number") return input;
  if (name == "lower") return MapValue(input, Lowered);
  if (name == "domain") return MapValue(input, Domain);
  if (name == "mask") return MapValue(input, MaskedHost);
  if (name == "is_static")
    return TrueOrFalse(TestValue(input, [](Text path) { return IsStatic(path); }));
  if (name == "os") return MapSlowly(input, AgentReader::System);
  if (name == "is_bot" || name == "browser") {
    const auto agents = std::make_shared<AgentReader>();
    return name == "browser"
               ? MapSlowly(input, [agents](Text agent) { return agents->Browser(agent); })
               : TrueOrFalse(
                     TestSlowly(input, [agents](Text agent) { return agents->IsBot(agent); }));
  }
  if (name == "hour" || name == "weekday") {
    return MapValue(input, [weekday = name == "weekday"](Text time, Arena& arena) {
      return TimePart(time, weekday, arena);
    });
  }
  if (name == "decode") {
    const bool in_query = first.text == "param" || first.text == "query";
    return MapValue(input, [in_query](Text text, Arena& arena) {
      return PercentDecoded(text, in_query, arena);
    });
  }
  if (name == "prefix") {
    return MapValue(input,
                    [depth = Depth(last)](Text path, Arena&) { return PathPrefix(path, depth); });
  }
  if (name == "extract") {
    const std::shared_ptr<const Regex> regex = RegexArgument(last);
    return MapValue(
        input, [regex, group = regex->GroupNames().empty() ? 0U : 1U](Text text, Arena&) {
          std::array<Text, 2> groups;
          return !IsMissing(text) && regex->Find(text, std::span(groups).first(group + 1))
                     ? groups[group]
                     : Text();
        });
  }
  return MapValue(
      input, [find = name == "param" ? QueryParameter : CookieValue, key = StringArgument(last)](
                 Text text, Arena&) { return find(text, key); });
}

}  // namespace logmill
