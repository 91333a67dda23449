#include "client/command.h"

#include <span>

#include "client/help.h"
#include "common/decimal.h"
#include "common/flags.h"
#include "common/program.h"
#include "common/thread_pool.h"
#include "engine/format/parser.h"

namespace logmill {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// Adds the flags of one command, under the heading that was set last.
class Flags {
 public:
  Flags(CLI::App& app, Command& command) : app_(app), command_(command), options_(command.options) {
    app_.option_defaults()->take_last();
  }

  void AddFor(Text name) {
    if (name == "certs") return Certs();
    if (IndexOf(Names{"put", "ls", "cat", "get", "rm"}, name)) return OfStore(name);
    if (IndexOf(Names{"jobs", "workers", "status", "result", "cancel"}, name))
      return OfCluster(name);
    if (name == "ui") return Ui();
    if (name == "map" || name == "reduce") return OfStreaming(name);
    if (name == "run") {
      app_.add_option("FILE", command_.argument, "A job file")->required()->type_name("");
    } else {
      Inputs("Files, folders, globs, -, site:NAME, store:/PATH or workers:/PATH");
      OfPreset(name);
      Reading(name != "words");
      if (name == "inspect") return Master();
      Filtering(name != "words");
    }
    if (name == "report") return Report();
    Output(name != "run");
    Running();
  }

 private:
  void Inputs(const std::string& help) {
    List("INPUT", "", options_.mutable_input(), help)->allow_extra_args()->group("Inputs");
  }

  // Both take all of a query's options, so that one list of them serves a whole job.
  void OfStreaming(Text name) {
    Inputs("Files, folders or globs (default: standard input)");
    if (name == "reduce") {
      Flag("--partial", command_.partial, "Write merged state, for another reduce");
      Flag("--share", command_.share, "The input has only some of the keys, as a shuffle gives");
    }
    OfPreset("query");
    Reading(true);
    Filtering(true);
    Output(true);
    Heading("Running");
    Resources();
  }

  void Report() {
    Heading("Output");
    Value("-o,--output", "FILE", options_.mutable_output(), "The HTML file to write");
    Stats();
    Running();
  }

  void Ui() {
    app_.add_option("--port", command_.port, "The port on 127.0.0.1 (default: any free one)")
        ->type_name("N");
    Master();
  }

  void OfPreset(Text name) {
    if (name == "hits")
      Flag("--frequency", command_.frequency, "Show how many URLs had each number of hits");
    if (name == "hits" || name == "pvuv")
      Value("--url", "F", &command_.url, "The field that holds the URL");
    if (name == "pvuv" || name == "visits" || name == "report") {
      app_.add_option("--visitor", command_.visitor, "What tells visitors apart (default: host)")
          ->type_name("F")
          ->take_all()
          ->allow_extra_args(false);
    }
    if (name == "words")
      Value("--delimiter", "D", options_.mutable_delimiter(), "Split on D, not on white space");
    if (name == "query") {
      List("--by", "E", options_.mutable_by(), "The keys to group by, with commas between");
      List("--agg", "A", options_.mutable_agg(),
           "count (the default), distinct(F), sum, min, max, mean, p99");
      app_.add_option_function<std::string>(
              "--split",
              [&options = options_](const std::string& text) { options.set_split(text); },
              "Make a row of each word, split on white space or D")
          ->expected(0, 1)
          ->type_name("[D]");
    }
  }

  void Reading(bool of_logs) {
    Heading("Reading");
    if (of_logs) {
      Value("--format", "F", options_.mutable_format(),
            "A name, a pasted LogFormat or log_format, or @FILE (default: detected)");
      Value("--pattern", "RE", options_.mutable_pattern(),
            "An RE2 pattern whose named groups are the fields");
      Value("--delimiter", "D", options_.mutable_delimiter(),
            "Columns c0, c1, … between D, such as '|' or '\\t'");
      List("--columns", "NAME", options_.mutable_columns(),
           "Names for the columns, with commas between")
          ->delimiter(',');
      Switch("--header", &pb::JobOptions::set_header, "The first row names the columns");
      Switch("--no-header", &pb::JobOptions::set_no_header, "The first row is a record");
      List("--field", "NAME=KEY", options_.mutable_field(),
           "Which of the log's fields is NAME, as in duration=took:ms");
      List("--proxies", "RANGE", options_.mutable_proxies(),
           "More proxies' addresses, or @FILE, all or none");
      Value("--time", "F", options_.mutable_time(), "The field that holds the time");
      Value("--time-format", "FMT", options_.mutable_time_format(),
            "Its spelling, such as '%d/%m/%Y %H:%M:%S'");
    }
    Value("--encoding", "NAME", options_.mutable_encoding(),
          "For input that is not UTF-8, such as gbk");
    List("--exclude", "GLOB", options_.mutable_exclude(), "Leave out these files");
    List("--on", "NAME", options_.mutable_on(),
         "The workers that a workers: input means (default: all)")
        ->delimiter(',');
  }

  void Filtering(bool of_logs) {
    Switch("--strict", &pb::JobOptions::set_strict, "Fail at the first rejected line");
    if (of_logs) {
      Switch("--validate", &pb::JobOptions::set_validate,
             "Reject lines whose host, time, bytes or duration cannot be read");
    }
    Heading("Filtering");
    app_.add_option_function<std::vector<std::string>>(
            "--where",
            [&options = options_](const std::vector<std::string>& all) {
              options.set_where(all.size() == 1 ? all[0]
                                                : "(" + CLI::detail::join(all, ") and (") + ")");
            },
            "Keep matching lines, as in 'status >= 500'")
        ->type_name("EXPR")
        ->take_all()
        ->allow_extra_args(false);
    if (!of_logs) return;
    Value("--since", "T", options_.mutable_since(),
          "From a date, a time, today, yesterday or an age such as 2h");
    Value("--until", "T", options_.mutable_until(), "Up to, and not including, T");
    Value("--per", "UNIT", options_.mutable_per(),
          "Count by minute, hour, day, week, month or year");
    Value("--tz", "ZONE", options_.mutable_tz(),
          "Convert times to a zone such as Europe/Berlin or +08:00");
  }

  void Output(bool with_order) {
    Heading("Output");
    if (with_order) {
      app_.add_option_function<int64_t>(
              "--top",
              [&options = options_](int64_t top) { options.set_top(static_cast<uint64_t>(top)); },
              "Only the first N rows, of each period with --per")
          ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
          ->type_name("N");
      List("--sort", "COLUMN[:desc]", options_.mutable_sort(), "The order of the rows");
    }
    Style();
    Value("--separator", "S", options_.mutable_separator(), "As tsv, with S in place of the tab");
    Value("-o,--output", "DIR", options_.mutable_output(),
          "Write part-r-00000 and _SUCCESS into a new folder");
    Value("--plot", "FILE", options_.mutable_plot(), "Also draw the result, as .png or .svg");
    Value("--chart", "KIND", options_.mutable_chart(),
          "line, bar, histogram, scatter or loglog (default: by its shape)");
    Stats();
  }

  void Stats() {
    Value("--stats", "FILE", options_.mutable_stats(), "Write the accounting of lines as JSON");
  }

  void Resources() {
    AddThreadsFlag(app_, command_.threads);
    AddMemoryFlag(app_, command_.memory);
  }

  void Running() {
    Master();
    Flag("--detach", command_.detach, "Print the submission's id and return");
    Flag("--explain", command_.explain, "Print the command as a job file, and run nothing");
    Resources();
    AddSizeFlag(app_, "--split-size", command_.split_size, 1,
                "The input of one map task, such as 64M");
  }

  void OfStore(Text name) {
    app_.add_option("PATH", command_.paths, "As in the examples")
        ->required(name != "ls")
        ->take_all()
        ->type_name("");
    if (name == "put" || name == "get")
      Flag("-f,--force", command_.force, "Replace files that exist");
    if (name == "rm") Flag("-r,--recursive", command_.recursive, "Remove folders too");
    if (name == "ls") Style();
    if (name == "put") {
      app_.add_option("--replicas", command_.replicas, "Copies of each block (default: 2)")
          ->check(CLI::Range(1, 100).description(""))
          ->type_name("N");
      AddSizeFlag(app_, "--block-size", command_.split_size, 1,
                  "The size of a block (default: up to 32M)");
    }
    Master();
  }

  void OfCluster(Text name) {
    if (name != "jobs" && name != "workers") {
      app_.add_option("ID", command_.argument, "A submission")->required()->type_name("");
    }
    if (name == "workers")
      app_.add_option("ACTION", command_.paths, "forget NAME, to give up a lost worker")
          ->take_all()
          ->type_name("");
    if (name == "jobs") {
      app_.add_option("ACTION", command_.paths, "rm ID..., to remove submissions and their results")
          ->take_all()
          ->type_name("");
      Flag("--all", command_.all, "List all, not only the newest 1,000");
    }
    if (name == "status") Flag("--watch", command_.watch, "Follow it until it ends");
    name == "result" ? Output(false) : Style();
    Master();
  }

  void Certs() {
    app_.add_option("DIR", command_.argument, "A new folder, or one that this command made")
        ->required()
        ->type_name("");
    Value("--master", "HOST", &command_.certs.master, "The master's host");
    Flag("--renew", command_.certs.renew, "Issue all again; old and new ones work together");
    Flag("--replace", command_.certs.replace, "Issue all again; the old ones stop working");
    app_.add_option("--days", command_.certs.days, "How long they last (default: 3650)")
        ->check(CLI::Range(1, 36500).description(""))
        ->type_name("N");
    app_.add_option("--workers", command_.certs.workers, "The workers' hosts, also to add later")
        ->take_all()
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("HOST");
  }

  void Style() { Value("--as", "STYLE", options_.mutable_as(), "table, tsv, csv or json"); }

  void Master() {
    Heading("Running");
    Value("--master", "HOST:PORT", &command_.master, "Use this cluster (default: $LOGMILL_MASTER)");
    AddTlsFlag(app_, command_.tls);
  }

  void Heading(const std::string& heading) { app_.option_defaults()->group(heading); }
  void Flag(const std::string& name, bool& value, const std::string& help) {
    app_.add_flag(name, value, help);
  }

  void Switch(const std::string& name, void (pb::JobOptions::*set)(bool), const std::string& help) {
    app_.add_flag_callback(
        name, [&options = options_, set] { (options.*set)(true); }, help);
  }

  CLI::Option* Value(const std::string& name, const std::string& type, std::string* value,
                     const std::string& help) {
    return app_.add_option(name, *value, help)->type_name(type);
  }

  // May be given more than once.
  CLI::Option* List(const std::string& name, const std::string& type, Strings* list,
                    const std::string& help) {
    const auto add = [list](const std::vector<std::string>& values) {
      list->Add(values.begin(), values.end());
    };
    return app_.add_option_function<std::vector<std::string>>(name, add, help)
        ->type_name(type)
        ->take_all()
        ->allow_extra_args(false);
  }

  CLI::App& app_;
  Command& command_;
  pb::JobOptions& options_;
};

void CheckInputs(const CLI::App& app, Command& command) {
  pb::JobOptions& options = command.options;
  if (app.get_option_no_throw("INPUT") == nullptr) return;
  if (options.input().empty() && (command.name == "map" || command.name == "reduce"))
    options.add_input("-");
  // In `--split FILE`, the optional delimiter has taken the only input.
  if (options.input().empty() && !options.split().empty())
    options.add_input(std::exchange(*options.mutable_split(), ""));
  if (options.input().empty())
    Fail(Failure::kUsage, "INPUT is required\n  see: logmill {} --help", command.name);
  if (app.count("--delimiter") > 0 && options.delimiter().empty())
    Fail(Failure::kUsage, "--delimiter is empty");
}

std::string AsTyped(std::span<char*> arguments) {
  std::string line;
  for (const Text word : arguments) line += (line.empty() ? "" : " ") + ShellWord(word);
  return line;
}

}  // namespace

std::optional<Command> ReadCommandLine(int argc, char** argv) {
  const std::span<char*> arguments = std::span(argv, static_cast<size_t>(argc)).subspan(1);
  Command command;
  command.line = AsTyped(arguments);
  // YARN kills a task that outgrows its container, which it seldom enforces by a cgroup.
  const bool is_hadoop_task = !Environment("mapreduce_task_id").empty();
  command.threads = is_hadoop_task ? 1 : AvailableCores();
  command.memory = is_hadoop_task ? 256 << 20 : DefaultMemory();

  CLI::App app(std::string(kAbout), "logmill");
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(1);
  Names names;
  for (const CommandHelp& help : Commands()) {
    CLI::App& sub = *app.add_subcommand(names.emplace_back(help.name), std::string(help.summary));
    sub.group("Commands")->footer(fmt::format("Examples:\n{}", help.examples));
    // Setting up every command's flags would take longer than counting a small log.
    if (!arguments.empty() && help.name == arguments[0]) Flags(sub, command).AddFor(help.name);
  }
  app.footer(std::string(kExamples));
  if (!arguments.empty() && !Text(arguments[0]).starts_with('-') && !IndexOf(names, arguments[0])) {
    Fail(Failure::kUsage, "there is no command '{}'{}\n  see: logmill --help",
         Printable(arguments[0]), SuggestName(arguments[0], names));
  }
  if (!ParseFlags(app, argc, argv)) return std::nullopt;
  if (app.get_subcommands().at(0)->get_name() != arguments[0])
    Fail(Failure::kUsage, "the command comes first; see: logmill --help");
  command.name = arguments[0];
  CheckInputs(*app.get_subcommands().at(0), command);
  return command;
}

}  // namespace logmill
