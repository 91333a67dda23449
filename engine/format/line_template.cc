#include "engine/format/line_template.h"

#include <array>

#include "common/error.h"
#include "common/text.h"

namespace logmill {
namespace {

bool IsAmong(Text name, std::initializer_list<Text> names) {
  return std::ranges::find(names, name) != names.end();
}

bool IsByteCount(Text name) {
  return IsAmong(name, {"body_bytes_sent", "bytes_sent", "sent_bytes", "bytes_read"});
}

bool IsEssential(Text name) {
  return IsByteCount(name) ||
         IsAmong(name, {"request", "request_uri", "uri", "status", "time_local", "time_iso8601"});
}

bool IsList(Text name) {
  return name == "remote_addr" || name == "http_x_forwarded_for" || name.starts_with("upstream_");
}

bool IsWord(Text name) {
  return !IsList(name) &&
         (name.ends_with("_time") || name.ends_with("_status_code") ||
          name.starts_with("request_time") ||
          IsAmong(name, {"ident", "server", "client", "target", "backend", "request_method",
                         "server_protocol", "type", "time_iso8601", "elb", "frontend", "req_id"}));
}

// A header that may hold spaces, with only a space after it.
bool IsLoose(const Step& step) {
  return step.literal.starts_with(' ') && step.name.starts_with("http_") && !IsList(step.name) &&
         !IsAmong(step.name, {"http_referer", "http_host"});
}

Text TakeName(Text& pattern) {
  if (TakePrefix(pattern, "{")) {
    if (!Contains(pattern, "}")) Fail(Failure::kUsage, "a '${{' has no '}}'");
    return TakeUntil(pattern, '}');
  }
  const auto in_name = [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; };
  const Text name = Between(pattern.data(), std::ranges::find_if_not(pattern, in_name));
  pattern.remove_prefix(name.size());
  return name;
}

}  // namespace

LineTemplate::LineTemplate(Text pattern) {
  json_escapes_ = TakePrefix(pattern, "escape=json ");
  ReadPattern(pattern);
  if (steps_.empty()) Fail(Failure::kUsage, "it has no fields");
  if (steps_.size() > kMaxTemplateFields) {
    Fail(Failure::kUsage, "it has more than {} fields", kMaxTemplateFields);
  }

  // A line counts when it is whole through its byte count, or all of it if it has none.
  const bool has_bytes =
      std::ranges::any_of(steps_, [](const Step& step) { return IsByteCount(step.name); });
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (!has_bytes || IsEssential(steps_[i].name)) required_ = i + 1;
  }
  // Where a loose field ends shows only from the end of the line.
  const bool loose = std::ranges::any_of(steps_, IsLoose);
  if (loose) required_ = steps_.size();
  for (size_t i = 0; i < steps_.size(); ++i) Shape(i);
  if (loose) steps_.back().separator = '\n';
  for (Step& step : steps_) {
    step.heads = {Head(step.literal.empty() ? Text(&step.stop, 1) : step.literal),
                  Head(step.closer), Head(step.closer + step.separator)};
  }
}

void LineTemplate::ReadPattern(Text pattern) {
  while (!pattern.empty()) {
    std::string& literal = steps_.empty() ? prefix_ : steps_.back().literal;
    if (!TakePrefix(pattern, "$")) {
      literal += pattern.front();
      pattern.remove_prefix(1);
      continue;
    }
    Text width = TakeName(pattern);
    const Text name = TakeUntil(width, ':');
    if (name.empty() || name == "$") {
      literal += '$';
      continue;
    }
    Step& step = steps_.emplace_back();
    step.name = name;
    step.min_size = std::min<size_t>(ParseNumber<uint8_t>(width).value_or(0), kPadding / 4);
  }
}

void LineTemplate::Shape(size_t index) {
  Step& step = steps_[index];
  step.last = index + 1 == steps_.size();
  step.may_end = index + 1 >= required_;
  step.closer =
      step.literal.substr(0, step.last ? Text::npos : step.literal.find_first_not_of("\"'])}"));
  if (step.closer.size() < step.literal.size()) step.separator = step.literal[step.closer.size()];

  if (!step.literal.empty()) {
    step.stop = step.literal.front();
  } else if (!step.last) {
    const std::string& next = steps_[index + 1].name;
    if (next != "request_uri" && next != "uri") {
      Fail(Failure::kUsage, "nothing stands between '{}' and '{}', so they cannot be told apart",
           Printable(step.name), Printable(next));
    }
    step.stop = '/';
  }

  const bool counts =
      IsByteCount(step.name) || IsAmong(step.name, {"status", "elb_status_code", "received_bytes",
                                                    "request_length", "RequestCount"});
  if (counts && !json_escapes_) {  // With JSON escapes an unset number is empty.
    step.shape = Step::Shape::kNumber;
  } else if (IsWord(step.name)) {
    step.shape = Step::Shape::kWord;
  } else if (step.stop == '"') {
    step.shape = Step::Shape::kQuoted;
  } else if (step.stop == ']' && step.name == "time_local") {
    step.shape = Step::Shape::kStamp;
  } else if (step.stop == ' ') {
    if (IsList(step.name)) step.shape = Step::Shape::kList;
    if (step.name == "time_local") step.min_size = Text("05/Mar/2024:10:00:02 ").size();
    if (step.shape == Step::Shape::kText && step.literal.empty()) step.shape = Step::Shape::kRest;
  }
}

}  // namespace logmill
