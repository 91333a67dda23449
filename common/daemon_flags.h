#pragma once

#include "common/flags.h"
#include "common/toml_file.h"

namespace logmill {

// CLI11's own reader is not quite TOML: it cuts a string at '#', and refuses an empty list.
class TomlConfig final : public CLI::ConfigBase {
 public:
  explicit TomlConfig(const CLI::Option& file) : file_(file) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& /*opened*/) const override {
    std::vector<CLI::ConfigItem> settings;
    for (const auto& [key, node] : ReadToml(file_.as<std::string>())) {
      CLI::ConfigItem item{{}, std::string(key.str()), {}};
      if (const toml::array* list = node.as_array()) {
        for (const toml::node& element : *list)
          item.inputs.push_back(ValueText(element).value_or(""));
      } else {
        item.inputs.push_back(ValueText(node).value_or(""));
      }
      if (!item.inputs.empty()) settings.push_back(std::move(item));
    }
    return settings;
  }

 private:
  const CLI::Option& file_;
};

struct DaemonFlags {
  // The data folder must exist.
  [[nodiscard]] uint64_t DiskReserve() const {
    if (reserve > 0) return reserve;
    return std::min<uint64_t>(std::filesystem::space(data_dir).capacity / 20, 1 << 30);
  }

  std::string listen;
  std::string data_dir;
  std::string tls;
  std::string metrics;
  uint64_t reserve = 0;
};

inline void AddDaemonFlags(CLI::App& app, DaemonFlags& flags) {
  const CLI::Option* file =
      app.set_config("--config", "", "A TOML file with these flags' names as keys")
          ->type_name("FILE");
  app.config_formatter(std::make_shared<TomlConfig>(*file));
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.add_option("--listen", flags.listen, "The address to serve on")->type_name("HOST:PORT");
  app.add_option("--data-dir", flags.data_dir, "A folder of its own")->required()->type_name("DIR");
  AddSizeFlag(app, "--reserve", flags.reserve, 1,
              "Leave this much of the disk free (default: 5%, at most 1G)");
  AddTlsFlag(app, flags.tls);
  app.add_option("--metrics", flags.metrics, "Serve /metrics for Prometheus here, over plain HTTP")
      ->type_name("HOST:PORT");
}

}  // namespace logmill
