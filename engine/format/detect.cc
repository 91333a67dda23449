#include "engine/format/detect.h"

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "engine/format/batch_reader.h"
#include "engine/format/header.h"
#include "engine/format/known_formats.h"
#include "engine/format/parser.h"
#include "engine/format/pasted_format.h"
#include "engine/format/regex.h"
#include "engine/format/syslog.h"
#include "engine/format/w3c.h"

namespace logmill {
namespace {

constexpr int kVotesToWin = 8;

Names FormatNames() {
  Names names;
  for (const KnownFormat& format : KnownFormats()) AddName(names, format.name);
  names.insert(names.end(), {"w3c", "iis", "cloudfront", "json", "caddy", "csv", "tsv"});
  return names;
}

pb::Format Named(pb::Format::Parser parser, Text name, Text delimiter = {}) {
  pb::Format format;
  format.set_parser(parser);
  format.set_name(std::string(name));
  format.set_delimiter(std::string(delimiter));
  return format;
}

pb::Format FromKnown(const KnownFormat& known) {
  pb::Format format = Named(pb::Format::TEMPLATE, known.name);
  format.mutable_patterns()->Add(known.patterns.begin(), known.patterns.end());
  return format;
}

pb::Format FromPattern(const std::string& pattern) {
  const Names groups = Regex(pattern).GroupNames();
  if (std::ranges::all_of(groups, &std::string::empty)) {
    Fail(Failure::kUsage, "it has no named group such as (?P<url>\\S+)");
  }
  pb::Format format = Named(pb::Format::REGEX, "pattern");
  format.add_patterns(pattern);
  return format;
}

// The format, if the options leave nothing but details to the file.
std::optional<pb::Format> GivenFormat(const pb::JobOptions& options) {
  const std::string& name = options.format();
  const std::string delimiter =
      Unescape(options.has_split() ? options.split() : options.delimiter());
  if (delimiter.find_first_of("\r\n") != Text::npos && !options.has_split()) {
    Fail(Failure::kUsage, "--delimiter: a line end cannot separate columns");
  }
  if (options.has_split()) return Named(pb::Format::WORDS, "text", delimiter);
  if (FindW3cHeader(name, 0) == 0) return std::nullopt;
  if (name == "csv") return Named(pb::Format::CSV, name, delimiter);
  if (name == "tsv") return Named(pb::Format::DELIMITED, "delimited", "\t");
  if (!delimiter.empty()) return Named(pb::Format::DELIMITED, "delimited", delimiter);
  // RE2 knows only Python's spelling of a named group.
  if (!options.pattern().empty() || Contains(name, "(?P<") || Contains(name, "(?<")) {
    const std::string& pattern = options.pattern().empty() ? name : options.pattern();
    return WithContext("the pattern",
                       [&] { return FromPattern(ReplaceAll(pattern, "(?<", "(?P<")); });
  }
  if (name.find_first_of("$%") != Text::npos) {
    return WithContext("--format", [&] { return ReadPastedFormat(name); });
  }
  if (!name.empty() && !IndexOf(FormatNames(), name)) {
    Fail(Failure::kUsage,
         "--format: there is no format '{}'{}\n  the formats are {}, or a pasted LogFormat or "
         "log_format",
         Printable(name), SuggestName(name, FormatNames()), fmt::join(FormatNames(), ", "));
  }
  return std::nullopt;
}

// Calls `visit` with each line that is not blank, until it returns false.
template <typename Visit>
void ForEachLine(Text sample, Visit visit) {
  while (!sample.empty()) {
    const Text line = Trim(TakeUntil(sample, '\n'));
    if (!line.empty() && !visit(line)) return;
  }
}

bool HasSyslogPrefix(Text sample) {
  int lead = 0;
  ForEachLine(sample, [&](Text line) {
    lead += SyslogMessage(line) ? 1 : -1;
    return std::abs(lead) < kVotesToWin;
  });
  return lead > 0;
}

Detection DetectW3c(Text sample, size_t header) {
  Detection detection{Named(pb::Format::DELIMITED, "w3c", " "), true};
  detection.format.set_directives(true);
  ApplyW3cHeader(sample.substr(header), detection.format);
  const bool cloudfront = IndexOf(detection.format.columns(), "x-edge-location").has_value();
  if (cloudfront) detection.format.set_name("cloudfront");
  ForEachLine(sample.substr(header), [&](Text line) {
    if (SyslogMessage(line).value_or(line).starts_with('#')) return true;
    if (Contains(line, "\t")) detection.format.set_delimiter("\t");
    if (Contains(line, " \""))
      detection.format.set_parser(pb::Format::CSV);  // IIS's Advanced Logging.
    return false;
  });
  return detection;
}

// Only a web server's log has messages to skip. In any other, each object is a record.
Detection DetectJson(Text sample) {
  const auto has_any = [&](std::initializer_list<Text> marks) {
    return std::ranges::any_of(marks, [&](Text mark) { return Contains(sample, mark); });
  };
  const bool messages = Contains(sample, R"("msg":)");
  const bool servers_own =
      has_any({R"("logger":"http.)", R"("logger":"admin)", R"("logger":"tls)", R"("RequestPath":)",
               R"("msg":"Traefik )", R"("msg":"using provided config)",
               R"("msg":"using config from file)"});
  const bool requests = has_any(
      {R"("http.log.access)", R"("RequestPath":)", R"("request_uri":)", R"("remote_addr":)"});
  Detection detection{Named(pb::Format::JSON, "json"), requests || !messages || !servers_own};
  detection.format.set_has_messages(requests || (messages && servers_own));
  return detection;
}

// Each line votes for the first of the formats that it fits. The last candidate is JSON.
Detection Vote(Text sample, bool syslog, Text only) {
  const std::span<const KnownFormat> formats = KnownFormats();
  const auto allowed = [&](const KnownFormat& format) {
    return only.empty() || format.name == only;
  };
  std::vector<int> votes(formats.size() + 1);
  ForEachLine(sample, [&](Text line) {
    if (syslog) line = SyslogMessage(line).value_or(line);
    const auto fits = [&](const KnownFormat& format) {
      return allowed(format) && format.Fits(line);
    };
    if (line.starts_with('{') && line.ends_with('}') && (only.empty() || only == "traefik")) {
      return ++votes.back() < kVotesToWin;
    }
    const auto format = std::ranges::find_if(formats, fits);
    return format == formats.end() ||
           ++votes[static_cast<size_t>(format - formats.begin())] < kVotesToWin;
  });

  const auto winner = static_cast<size_t>(std::ranges::max_element(votes) - votes.begin());
  if (votes[winner] == 0) {
    return {
        FromKnown(*std::ranges::find(formats, only.empty() ? "common" : only, &KnownFormat::name)),
        false};
  }
  return winner == formats.size() ? DetectJson(sample)
                                  : Detection{FromKnown(formats[winner]), true};
}

Detection DetectLog(Text sample, bool syslog, Text name) {
  if (FindW3cHeader(name, 0) == 0) return DetectW3c(fmt::format("{}\n{}", name, sample), 0);
  const bool w3c = name == "w3c" || name == "iis" || name == "cloudfront";
  const size_t header = w3c || name.empty() ? FindW3cHeader(sample, 0) : Text::npos;
  if (header != Text::npos) return DetectW3c(sample, header);
  if (w3c && !Trim(sample).empty()) {
    Fail(Failure::kBadInput, "no #Fields: line names the columns of this W3C log");
  }
  return name == "json" || name == "caddy" ? DetectJson(sample)
                                           : Vote(sample, syslog, w3c ? "" : name);
}

}  // namespace

FormatDetector::FormatDetector(const pb::JobOptions& options, Names fields_in_use)
    : options_(options), fields_in_use_(std::move(fields_in_use)), given_(GivenFormat(options)) {}

Detection FormatDetector::Detect(Text sample, bool in_container) const {
  Detection detection;
  if (given_) {
    detection = {*given_, true};
    if (HasColumns(*given_)) {
      NameColumns(sample, options_, fields_in_use_, detection.format);
    }
    if (given_->parser() != pb::Format::TEMPLATE) return detection;
  }
  const bool syslog = HasSyslogPrefix(sample);
  if (!given_) detection = DetectLog(sample, syslog, options_.format());
  detection.format.set_syslog(syslog);
  if (in_container) detection.format.set_has_messages(true);
  return detection;
}

bool IsErrorLog(Text sample) {
  static const Regex kStart(
      R"(^(\d{4}/\d\d/\d\d \d\d:\d\d:\d\d \[[a-z]+\] \d+#\d+: |\[\w{3} \w{3} [ \d]\d [\d:.]+ \d{4}\] \[[\w:]+\] ))");
  const Text first = Trim(sample).substr(0, 100);
  const bool possible = first.starts_with('[') || first.find('/') == 4;
  return possible && kStart.Matches(first);
}

Text LikelyDelimiter(Text line) {
  Text likeliest;
  ptrdiff_t most = 0;
  for (const Text delimiter : {"\t", "|", "\x01", ",", ";"}) {
    // Commas and semicolons are common in prose and in user agents.
    const ptrdiff_t count =
        std::ranges::count(line, delimiter[0]) * (Contains(",;", delimiter) ? 1 : 4);
    if (count > std::max<ptrdiff_t>(most, 1)) {
      most = count;
      likeliest = delimiter;
    }
  }
  return likeliest;
}

std::string FormatHint(Text line) {
  if (IsErrorLog(line)) return "this is an error log, not an access log";
  if (line.substr(0, 100).find('\0') != Text::npos) {
    return "this is binary data, or UTF-16 that needs --encoding utf-16le";
  }
  if (Regex(R"(^\s*("[^"]*": |[][{}],?\s*$|\[\s*\{))").Matches(line)) {
    return "JSON must have one object on each line; jq -c makes that, or of an array, jq -c '.[]'";
  }
  const Text delimiter = LikelyDelimiter(line);
  if (delimiter.empty() || line.starts_with('{')) {
    return "try --format with the LogFormat or log_format that wrote it";
  }
  const std::string typed = delimiter == "\t" ? "\\t" : Printable(delimiter);
  return fmt::format("they have {} fields separated by '{}'; try {}", Split(line, delimiter).size(),
                     typed,
                     Contains(",;", delimiter) ? "--format csv" : "--delimiter '" + typed + "'");
}

}  // namespace logmill
