// One JSON object on each line. Keys nest with dots.
#include <array>

#include "common/text.h"
#include "engine/format/json_index.h"
#include "engine/format/json_string.h"
#include "engine/format/parser.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

constexpr size_t kMaxListed = 1000;

class JsonParser final : public Parser {
 public:
  explicit JsonParser(const pb::Format& format) : has_messages_(format.has_messages()) {}

  [[nodiscard]] bool Offers(Text /*name*/) const override { return true; }

  [[nodiscard]] Names List(const Batch& sample) override {
    Names names;
    StartBatch(sample);
    for (const uint32_t row : sample.rows) {
      Names of_line;
      const auto list = [&](const KeyTrail& trail, Text value) {
        if (of_line.size() < kMaxListed) of_line.push_back(trail.Path());
        Take(trail, value);
      };
      row_ = row;
      if (!ReadLine(sample.lines[row], list) || IsMessage()) continue;
      for (const std::string& name : of_line) {
        if (names.size() < kMaxListed) AddName(names, name);
      }
    }
    return names;
  }

  void Select(const Names& names) override {
    selected_ = names.size();
    Names wanted = names;
    if (has_messages_) {
      logger_ = AddName(wanted, "logger");
      message_ = AddName(wanted, "msg");
      for (const Text key : {"request.uri", "RequestPath", "DownstreamStatus", "request_uri", "url",
                             "uri", "path", "request"}) {
        request_keys_.push_back(AddName(wanted, key));
      }
    }
    keys_.resize(wanted.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      keys_[i].path = wanted[i];
      if (wanted[i].empty()) continue;
      keys_[i].next =
          std::exchange(keys_by_digest_[Digest(wanted[i].size(), wanted[i].back())], &keys_[i]);
    }
  }

  void Parse(Batch& batch, Column* columns) override {
    StartBatch(batch);
    const auto take = [this](const KeyTrail& trail, Text value) { Take(trail, value); };
    KeepRows(batch.rows, [&](uint32_t row) {
      row_ = row;
      const Text line = batch.lines[row];
      if (ReadLine(line, take)) return !IsMessage();
      if (!has_messages_ || Trim(line).starts_with('{') || !IsPlainMessage(line)) {
        batch.Reject(row, "not a whole JSON object");
      }
      return false;
    });
    for (size_t i = 0; i < selected_; ++i) {
      Text* values = keys_[i].seen ? keys_[i].values.data() : nullptr;
      columns[i] = values;
      if (values == nullptr) continue;
      for (const uint32_t row : batch.rows) values[row] = ValueText(Trim(values[row]), batch.arena);
    }
  }

 private:
  struct Key {
    std::string path;
    Key* next = nullptr;       // With the same digest.
    std::vector<Text> values;  // As JSON, until the batch has been walked.
    bool seen = false;         // In this batch. Most keys are other producers' and never are.
  };

  void StartBatch(const Batch& batch) {
    height_ = batch.lines.size();
    for (Key& key : keys_) key.seen = false;
    if (batch.rows.empty()) return;
    of_batch_.Index(
        Between(batch.lines[batch.rows.front()].data(), EndOf(batch.lines[batch.rows.back()])));
  }

  // nginx's and Traefik's messages are text, even where their requests are JSON.
  static bool IsPlainMessage(Text line) {
    return !line.ends_with('}') &&
           (Contains(line, " [") || Contains(line, "level=") || Contains(line, ".sh"));
  }

  [[nodiscard]] Text ValueOf(size_t key) const {
    return keys_[key].seen ? keys_[key].values[row_] : Text();
  }

  [[nodiscard]] bool IsMessage() const {
    if (!has_messages_ || IsAbsent(ValueOf(message_))) return false;
    const Text logger = ValueOf(logger_);
    // Caddy's other loggers may quote the request too.
    if (!IsAbsent(logger) && !IsAbsent(ValueOf(request_keys_[0]))) {
      return !logger.starts_with("\"http.log.access");
    }
    return !IsAbsent(logger) ||
           std::ranges::all_of(request_keys_, [&](size_t key) { return IsAbsent(ValueOf(key)); });
  }

  // It visits every key, wanted or not, so that what is rejected does not depend on the query.
  template <typename Visit>
  bool ReadLine(Text line, Visit visit) {
    if (of_batch_.Walk(line, visit)) return true;
    of_line_.IndexLeniently(line);
    return of_line_.Walk(line, visit);
  }

  static size_t Digest(size_t size, char last) {
    return size % 32 * 32 + static_cast<uint8_t>(last) % 32;
  }

  void Take(const KeyTrail& trail, Text value) {
    if (Key* first = keys_by_digest_[Digest(trail.size, EndOf(trail.key)[-1])]) [[unlikely]]
      TakeIfWanted(first, trail, value);
  }

  [[gnu::noinline]] void TakeIfWanted(Key* key, const KeyTrail& trail, Text value) {
    for (; key != nullptr; key = key->next) {
      if (!trail.Spells(key->path)) continue;
      if (!std::exchange(key->seen, true)) key->values.assign(height_, Text());
      key->values[row_] = value;
    }
  }

  static Text ValueText(Text token, Arena& arena) {
    const auto inside = [](Text text) { return text.substr(1, text.size() - 2); };
    // Caddy gives each header as an array, nearly always of one string.
    if (token.starts_with('[') && !Contains(token, "\",")) {
      if (const Text element = Trim(inside(token)); element.empty() || element.ends_with('"')) {
        token = element;
      }
    }
    // Caddy and Traefik hide credentials behind one word, which is nobody's cookie.
    if (token == "null" || token == R"("REDACTED")") return token.substr(0, 0);
    return token.size() >= 2 && token.starts_with('"') ? UnescapeJson(inside(token), arena) : token;
  }

  bool has_messages_;
  std::vector<Key> keys_;
  std::array<Key*, 32 * 32> keys_by_digest_{};
  size_t selected_ = 0;
  size_t logger_ = 0;
  size_t message_ = 0;
  std::vector<size_t> request_keys_;

  JsonIndex of_batch_;
  JsonIndex of_line_;
  size_t height_ = 0;
  uint32_t row_ = 0;
};

}  // namespace

std::unique_ptr<Parser> MakeJsonParser(const pb::Format& format) {
  return std::make_unique<JsonParser>(format);
}

}  // namespace logmill
