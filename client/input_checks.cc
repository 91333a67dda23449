#include "client/input_checks.h"

#include <fmt/format.h>

#include "common/error.h"
#include "common/text.h"
#include "engine/format/detect/field_choices.h"
#include "engine/format/detect/guess_fields.h"
#include "engine/format/detect/sample.h"
#include "engine/format/field_mapper.h"
#include "engine/format/record_reader.h"

namespace logmill {
namespace {

bool RepeatsAccessLog(const SharedProbe& file) {
  return file.contents->format.producer() == "ssl_request";
}

// A template has its URL in a fixed place, and may not have been asked for its fields.
bool HasUrls(const pb::ProbedFile& file) {
  return file.format().parser() == pb::Format::TEMPLATE || file.format().directives() ||
         file.format().has_messages() || IndexOf(file.sampled_fields(), "url");
}

void CheckHeader(const pb::ProbedFile& file, const Names& fields_in_use) {
  // Who asks for a column by its number expects no names.
  const auto is_numbered = [](Text field) { return TakePrefix(field, "c") && AllDigits(field); };
  if (file.format().unclear_header().empty() ||
      (!fields_in_use.empty() && std::ranges::all_of(fields_in_use, [&](Text field) {
        return is_numbered(field) || field == "file";
      })))
    return;
  Fail(Failure::kUsage,
       "{}: its first row could be the names of the columns, or a record\n  {}\n  say which with "
       "--header or --no-header",
       ShownName(file), Excerpt(file.format().unclear_header()));
}

}  // namespace

std::string ShownName(const pb::ProbedFile& file) {
  return Printable(file.worker().empty() ? file.path() : file.worker() + ":" + file.path());
}

std::vector<bool> LeaveOut(std::span<const SharedProbe> files, const pb::JobOptions& reading,
                           bool are_a_part, pb::Presentation& presentation) {
  std::vector<bool> left_out(files.size());
  if (reading.has_split() || !reading.pattern().empty() || !reading.delimiter().empty())
    return left_out;
  const bool has_access_log =
      are_a_part || std::ranges::any_of(files, [](const SharedProbe& file) {
        return !file.own.is_error_log() && !file.own.is_empty() && !RepeatsAccessLog(file);
      });
  for (size_t i = 0; i < files.size(); ++i) {
    const pb::ProbedFile& file = files[i].own;
    if (file.is_error_log()) {
      presentation.add_left_out(ShownName(file));
    } else if (RepeatsAccessLog(files[i]) && has_access_log && reading.format() != "ssl_request") {
      presentation.add_notes(fmt::format(
          "left out {}, which repeats the requests of ssl_access_log", ShownName(file)));
    } else {
      continue;
    }
    left_out[i] = true;
  }
  if (!are_a_part && !files.empty() && std::ranges::count(left_out, false) == 0)
    Fail(Failure::kBadInput, "{}: this is an error log, not an access log",
         ShownName(files[0].own));
  return left_out;
}

bool MayHave(const pb::ProbedFile& file, const std::string& field) {
  // A W3C log may gain any field, and a file in an unknown format has a better error coming.
  const pb::Format& format = file.format();
  if (!file.recognised() || format.directives()) return true;
  // The end of a plain file has been sampled too, and would show extras that it has gained.
  const std::unique_ptr<Parser> parser = MakeParser(format);
  const bool has_extras = parser->HasExtras() && (format.shows_extras() || !file.has_plain_size());
  return FieldMapper(format, {field}, {[&](Text name) { return parser->Offers(name); }, has_extras})
      .Has(0);
}

void CheckNoDoubts(std::span<const pb::ProbedFile> files, const Names& fields_in_use) {
  const bool uses_url = IndexOf(fields_in_use, "url") || IndexOf(fields_in_use, "path");
  const bool some_have_urls = std::ranges::any_of(files, HasUrls);
  for (const pb::ProbedFile& file : files) {
    CheckHeader(file, fields_in_use);
    for (const std::string& field : fields_in_use) {
      if (const pb::Format::Doubt* doubt = DoubtAbout(field, file.format()))
        Fail(Failure::kBadInput, "{}: {}: {}", ShownName(file), field, doubt->message());
    }
    if (uses_url && some_have_urls && !HasUrls(file) && IsWebLog(file.format())) {
      Fail(
          Failure::kBadInput,
          "{}: none of its fields is known to be the url\n  name that field with --field url=NAME, "
          "or leave the file out with --exclude",
          ShownName(file));
    }
  }
}

void CheckChoices(std::span<const pb::ProbedFile> files, const pb::JobOptions& reading,
                  const Names& sampled) {
  for (const pb::Format::Choice& choice : ReadFieldChoices(reading)) {
    const auto takes_it = [&](const pb::ProbedFile& file) {
      return !file.recognised() ||
             std::ranges::any_of(file.format().choices(), [&](const pb::Format::Choice& taken) {
               return taken.field() == choice.field() &&
                      Folded(taken.key()) == Folded(choice.key());
             });
    };
    if (files.empty() || std::ranges::any_of(files, takes_it)) continue;
    Fail(Failure::kUsage, "--field: the input has no field '{}'{}\n  {}", Printable(choice.key()),
         SuggestName(choice.key(), sampled),
         Excerpt(fmt::format("its fields are {}", fmt::join(sampled, ", ")), 2000));
  }
}

}  // namespace logmill
