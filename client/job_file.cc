#include "client/job_file.h"

#include <fmt/format.h>

#include <sstream>

#include <google/protobuf/reflection.h>
#include "client/config.h"
#include "common/store_path.h"
#include "common/text.h"
#include "common/toml_file.h"
#include "engine/expr/query.h"
#include "engine/format/parser.h"

namespace logmill {
namespace {

using Field = google::protobuf::FieldDescriptor;

// Dates and numbers need no quotes, as in `since = 2026-06-21`.
std::string TextOf(const toml::node& node, Text key) {
  const std::optional<std::string> text = ValueText(node);
  if (!text || node.is_boolean()) RefuseToml(node, fmt::format("'{}' takes a string", key));
  return *text;
}

const Field& FieldFor(Text key, const toml::node& node) {
  const google::protobuf::Descriptor& all = *pb::JobOptions::descriptor();
  if (const Field* field = all.FindFieldByName(ReplaceAll(key, "-", "_"))) return *field;
  Names names;
  for (int i = 0; i < all.field_count(); ++i) names.push_back(all.field(i)->name());
  RefuseToml(node, fmt::format("there is no key '{}'{}\n  the keys are {}", Printable(key),
                               SuggestName(key, names), fmt::join(names, ", ")));
}

JobRequest ReadJob(Text name, const toml::node& node) {
  if (!node.is_table()) RefuseToml(node, "each job is a table, as in [jobs.count]");
  if (name.empty() || name.starts_with('.') || Contains(name, "/"))
    RefuseToml(node, "a job's name must do as a folder's name");
  JobRequest job{std::string(name), {}, true};
  for (const auto& [key, value] : *node.as_table()) SetOption(key.str(), value, job.options);
  if (job.options.input().empty() == job.options.from().empty()) {
    RefuseToml(node, fmt::format("the job {} needs either 'input' or 'from'", Printable(name)));
  }
  return job;
}

// In the file's order, except that a job's source comes before it.
std::vector<JobRequest> InDependencyOrder(const std::vector<JobRequest>& jobs) {
  Names names;
  for (const JobRequest& job : jobs) names.push_back(job.name);
  std::vector<JobRequest> ordered;
  Names placed;
  for (const JobRequest& job : jobs) {
    Names chain;
    for (std::string name = job.name; !name.empty() && !IndexOf(placed, name);) {
      const std::optional<size_t> index = IndexOf(names, name);
      if (!index) {
        Fail(Failure::kUsage, "the job {} reads from '{}', and there is no such job{}",
             Printable(chain.back()), Printable(name), SuggestName(name, names));
      }
      if (IndexOf(chain, name)) {
        Fail(Failure::kUsage, "these jobs wait for each other in a cycle: {}",
             Printable(fmt::format("{} -> {}", fmt::join(chain, " -> "), name)));
      }
      chain.push_back(std::exchange(name, jobs[*index].options.from()));
    }
    for (; !chain.empty(); chain.pop_back())
      ordered.push_back(jobs[IndexOf(names, placed.emplace_back(chain.back())).value_or(0)]);
  }
  return ordered;
}

std::vector<JobRequest> ReadJobs(const toml::table& file) {
  std::vector<std::pair<Text, const toml::node*>> tables;
  for (const auto& [key, node] : file) {
    if (key != "jobs" || !node.is_table())
      RefuseToml(node, fmt::format("'{}' is not a job; each goes under [jobs.NAME]",
                                   Printable(key.str())));
    for (const auto& [name, job] : *node.as_table()) tables.emplace_back(name.str(), &job);
  }
  if (tables.empty() || std::ssize(tables) > kMaxJobs)
    Fail(Failure::kUsage, "a job file has from 1 to {} jobs, each under [jobs.NAME]", kMaxJobs);
  std::ranges::stable_sort(tables, {},
                           [](const auto& table) { return table.second->source().begin.line; });
  std::vector<JobRequest> jobs;
  jobs.reserve(tables.size());
  for (const auto& [name, node] : tables) jobs.push_back(ReadJob(name, *node));
  return InDependencyOrder(jobs);
}

// Unless the file says what to print, it is the results that would otherwise go nowhere.
void ChooseWhatToPrint(std::vector<JobRequest>& jobs) {
  const auto any_job = [&](auto test) {
    return std::ranges::any_of(jobs, [&](const JobRequest& job) { return test(job.options); });
  };
  if (any_job([](const pb::JobOptions& job) { return job.output() == kStandardOutput; })) return;
  for (JobRequest& job : jobs) {
    if (job.options.output().empty() &&
        !any_job([&](const pb::JobOptions& other) { return other.from() == job.name; })) {
      job.options.set_output(kStandardOutput);
    }
  }
}

std::string Quoted(const std::string& text) {
  const bool literal =
      text.find_first_of("\"\\") != Text::npos && !Contains(text, "'") && Printable(text) == text;
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return literal ? "'" + text + "'" : quoted.str();
}

std::string ValueOf(const pb::JobOptions& options, const Field& field) {
  const google::protobuf::Reflection& reflection = *pb::JobOptions::GetReflection();
  if (field.type() == Field::TYPE_BOOL) return "true";
  if (field.type() == Field::TYPE_UINT64)
    return std::to_string(reflection.GetUInt64(options, &field));
  if (!field.is_repeated()) return Quoted(reflection.GetString(options, &field));
  Names elements;
  for (int i = 0; i < reflection.FieldSize(options, &field); ++i) {
    elements.push_back(Quoted(reflection.GetRepeatedString(options, &field, i)));
  }
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

}  // namespace

void SetOption(Text key, const toml::node& node, pb::JobOptions& options) {
  const Field& field = FieldFor(key, node);
  const google::protobuf::Reflection& reflection = *pb::JobOptions::GetReflection();
  if (field.type() == Field::TYPE_BOOL) {
    if (!node.is_boolean()) RefuseToml(node, fmt::format("'{}' is true or false", key));
    reflection.SetBool(&options, &field, node.ref<bool>());
  } else if (field.type() == Field::TYPE_UINT64) {
    if (!node.is_integer() || node.ref<int64_t>() < 0)
      RefuseToml(node, fmt::format("'{}' takes a whole number", key));
    reflection.SetUInt64(&options, &field, static_cast<uint64_t>(node.ref<int64_t>()));
  } else if (key == "split" && node.is_boolean()) {
    if (node.ref<bool>()) options.set_split("");
  } else if (!field.is_repeated()) {
    reflection.SetString(&options, &field, TextOf(node, key));
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array)
      reflection.AddString(&options, &field, TextOf(element, key));
  } else {
    const std::string text = TextOf(node, key);
    for (const std::string& one : key == "columns" || key == "on" ? Split(text, ",") : Names{text})
      reflection.AddString(&options, &field, one);
  }
}

std::vector<JobRequest> ReadJobFile(const Path& path) {
  const toml::table file = ReadToml(path);
  std::vector<JobRequest> jobs =
      WithContext(Printable(path.native()), [&] { return ReadJobs(file); });
  const Path base = std::filesystem::is_regular_file(path) && !path.native().starts_with("/dev/")
                        ? path.parent_path()
                        : Path();
  for (JobRequest& job : jobs) {
    ChangePaths(job.options, [&](const Path& own) { return base / own; });
    WithContext("the job " + Printable(job.name), [&] { ResolveReading(job.options); });
  }
  ChooseWhatToPrint(jobs);
  return jobs;
}

std::string WriteJobFile(std::vector<JobRequest> jobs) {
  Names tables;
  for (JobRequest& job : jobs) {
    ChangePaths(job.options, [](const Path& own) { return std::filesystem::absolute(own); });
    const bool bare = std::ranges::all_of(
        job.name, [](char c) { return IsLetter(c) || IsDigit(c) || c == '_' || c == '-'; });
    std::string& table =
        tables.emplace_back(fmt::format("[jobs.{}]\n", bare ? job.name : Quoted(job.name)));
    std::vector<const Field*> fields;
    pb::JobOptions::GetReflection()->ListFields(job.options, &fields);
    for (const Field* field : fields)
      table += fmt::format("{} = {}\n", field->name(), ValueOf(job.options, *field));
  }
  return fmt::format("{}", fmt::join(tables, "\n"));
}

std::string FlagsOf(const pb::JobOptions& options) {
  const google::protobuf::Reflection& reflection = *pb::JobOptions::GetReflection();
  std::vector<const Field*> fields;
  reflection.ListFields(options, &fields);
  std::string flags;
  for (const Field* field : fields) {
    const std::string flag = " --" + ReplaceAll(field->name(), "_", "-");
    const auto add = [&](const std::string& value) {
      flags += flag + (value.starts_with('-') ? "=" : " ") + ShellWord(value);
    };
    if (field->type() == Field::TYPE_BOOL) {
      flags += flag;
    } else if (field->is_repeated()) {
      for (const std::string& value : reflection.GetRepeatedFieldRef<std::string>(options, field))
        add(value);
    } else {
      add(field->type() == Field::TYPE_BYTES ? reflection.GetString(options, field)
                                             : ValueOf(options, *field));
    }
  }
  return flags;
}

std::vector<std::string*> OutputPathsOf(pb::JobOptions& options) {
  std::vector<std::string*> paths = {options.mutable_output(), options.mutable_stats(),
                                     options.mutable_plot(), options.mutable_frequency_chart()};
  std::erase_if(paths, [](const std::string* path) { return path->empty() || *path == "-"; });
  return paths;
}

void ChangePaths(pb::JobOptions& options, const std::function<Path(const Path&)>& change) {
  const auto is_local = [](const std::string& path) {
    return !path.empty() && path != "-" && !IsRemote(path);
  };
  for (std::string* path : OutputPathsOf(options)) {
    if (is_local(*path)) *path = change(*path);
  }
  // A path that starts with '~' is made whole when it is read.
  for (std::string& input : *options.mutable_input()) {
    if (is_local(input) && !input.starts_with(kSitePrefix) && !input.starts_with("~/"))
      input = change(input);
  }
  std::vector<std::string*> references = {options.mutable_format()};
  for (std::string& proxies : *options.mutable_proxies()) references.push_back(&proxies);
  for (std::string* text : references) {
    if (text->starts_with('@') && !text->starts_with("@~/"))
      *text = "@" + change(text->substr(1)).native();
  }
}

}  // namespace logmill
