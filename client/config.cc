#include "client/config.h"

#include <fmt/format.h>

#include "client/job_file.h"
#include "client/server_config.h"
#include "common/program.h"
#include "common/text.h"
#include "common/toml_file.h"
#include "engine/format/proxies.h"
#include "engine/input/input_paths.h"

namespace logmill {
namespace {

Path ConfigFile() { return ConfigFolder() / "config.toml"; }

pb::JobOptions ReadSite(const toml::node& node) {
  static const Names kKeys = {"input",     "exclude",  "on",     "format",      "pattern",
                              "delimiter", "columns",  "header", "no_header",   "encoding",
                              "field",     "proxies",  "time",   "time_format", "tz",
                              "strict",    "validate", "where"};
  if (!node.is_table()) RefuseToml(node, "each site is a table, as in [sites.shop]");
  pb::JobOptions site;
  for (const auto& [key, value] : *node.as_table()) {
    if (!IndexOf(kKeys, ReplaceAll(key.str(), "-", "_"))) {
      RefuseToml(value,
                 fmt::format("a site has no key '{}'{}\n  the keys are {}", Printable(key.str()),
                             SuggestName(key.str(), kKeys), fmt::join(kKeys, ", ")));
    }
    SetOption(key.str(), value, site);
  }
  if (site.input().empty()) RefuseToml(node, "a site needs 'input'");
  ChangePaths(site, [](const Path& own) { return ConfigFolder() / own; });
  return site;
}

Config ReadConfig(const toml::table& file) {
  Config config;
  for (const auto& [key, node] : file) {
    if (key == "master" && node.is_string()) {
      config.master = node.ref<std::string>();
    } else if (key == "sites" && node.is_table()) {
      for (const auto& [name, site] : *node.as_table())
        config.sites[std::string(name.str())] = ReadSite(site);
    } else {
      RefuseToml(node,
                 fmt::format("'{}' has no meaning here; the file has master = \"HOST:PORT\", and "
                             "reading options under [sites.NAME]",
                             Printable(key.str())));
    }
  }
  return config;
}

const pb::JobOptions& SiteNamed(const std::string& name) {
  const auto& sites = UserConfig().sites;
  if (const auto site = sites.find(name); site != sites.end()) return site->second;
  Names names;
  for (const auto& [known, options] : sites) names.push_back(known);
  Fail(Failure::kUsage, "site:{0}: {1} has no [sites.{0}]{2}", Printable(name),
       Printable(ConfigFile().native()), SuggestName(name, names));
}

// The job's own options come later, so they take the place of the site's, or add to them.
void ApplySite(pb::JobOptions site, pb::JobOptions& options) {
  if (!options.format().empty() || !options.pattern().empty() || !options.delimiter().empty()) {
    site.clear_format();
    site.clear_pattern();
    site.clear_delimiter();
  }
  if (!options.columns().empty()) site.clear_columns();
  if (options.header()) site.clear_no_header();
  if (options.no_header()) site.clear_header();
  if (!options.where().empty() && !site.where().empty())
    options.set_where(fmt::format("({}) and ({})", site.where(), options.where()));
  site.MergeFrom(options);
  options = std::move(site);
}

void ResolveSites(pb::JobOptions& options) {
  std::optional<pb::JobOptions> reading;
  for (const std::string& input : std::exchange(*options.mutable_input(), {})) {
    if (!input.starts_with(kSitePrefix)) {
      options.add_input(input);
      continue;
    }
    pb::JobOptions site = SiteNamed(input.substr(kSitePrefix.size()));
    options.mutable_input()->MergeFrom(std::exchange(*site.mutable_input(), {}));
    if (reading && reading->SerializeAsString() != site.SerializeAsString()) {
      Fail(Failure::kUsage,
           "{}: this site is read in another way than the one before it, and a job "
           "has one way\n  ask about each by itself",
           Printable(input));
    }
    reading = std::move(site);
  }
  if (reading) ApplySite(*reading, options);
}

// One range on each line, or nginx's set_real_ip_from directives.
void AddProxiesOf(const std::string& path, pb::JobOptions& options) {
  const std::string text = ReadFile(PathsNamedBy(path).at(0), Failure::kUsage);
  Text rest = text;
  TakePrefix(rest, kByteOrderMark);
  for (size_t number = 1; !rest.empty(); ++number) {
    Text line = TakeUntil(rest, '\n');
    if (Contains(Trim(line), "\r"))
      Fail(Failure::kUsage, "{}: its lines end in a lone CR; save it with LF", Printable(path));
    line = Trim(TakeUntil(line, '#'));
    if (line.starts_with("real_ip_")) continue;
    TakePrefix(line, "set_real_ip_from");
    const auto is_separator = [](char c) { return IsSpace(c) || c == ',' || c == ';'; };
    while (TakeWhile(line, is_separator), !line.empty()) {
      const Text range = TakeWhile(line, std::not_fn(is_separator));
      if (!ParseRange(range)) {
        Fail(Failure::kUsage, "{}: line {}: '{}' is not an address or a range such as 192.0.2.0/24",
             Printable(path), number, Excerpt(range));
      }
      options.add_proxies(std::string(range));
    }
  }
}

}  // namespace

const Config& UserConfig() {
  static const Config kConfig = [] {
    if (std::error_code ignored; !std::filesystem::exists(ConfigFile(), ignored)) return Config();
    const toml::table file = ReadToml(ConfigFile());
    return WithContext(Printable(ConfigFile().native()), [&] { return ReadConfig(file); });
  }();
  return kConfig;
}

void ResolveReading(pb::JobOptions& options) {
  ResolveSites(options);
  if (options.format().starts_with('@'))
    options.set_format(
        WithContext("--format", [&] { return FormatInServerConfig(options.format().substr(1)); }));
  for (const std::string& list : std::exchange(*options.mutable_proxies(), {})) {
    for (const std::string& entry : Split(list, ",")) {
      if (!Trim(entry).starts_with('@')) {
        options.add_proxies(std::string(Trim(entry)));
        continue;
      }
      WithContext("--proxies", [&] { AddProxiesOf(std::string(Trim(entry).substr(1)), options); });
    }
  }
}

}  // namespace logmill
