// Lines that follow a template: the common log family, load balancers' logs and pasted formats.
#include <fmt/core.h>

#include "common/text.h"
#include "engine/format/json_string.h"
#include "engine/format/parser.h"
#include "engine/format/vector_steps.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

struct Variant {
  explicit Variant(Text pattern) : layout(pattern) {
    for (const Step& step : layout.steps()) names.push_back(step.name);
  }

  LineTemplate layout;
  Names names;
  std::vector<std::optional<size_t>> step_of_column;
};

class TemplateParser final : public Parser {
 public:
  explicit TemplateParser(const pb::Format& format)
      : variants_(format.patterns().begin(), format.patterns().end()),
        has_messages_(format.has_messages()),
        values_(kMaxTemplateFields) {
    const Names& names = variants_.at(0).names;
    for (size_t found = 0; found <= names.size(); ++found) {
      const bool past_time = IndexOf(names, "time_local").value_or(2) < found;
      reasons_.push_back(past_time && found < names.size()
                             ? fmt::format("cut off or malformed at the field {}", names[found])
                             : fmt::format("not in the {} log format", format.name()));
    }
  }

  [[nodiscard]] bool Offers(Text name) const override {
    return std::ranges::any_of(
        variants_, [&](const Variant& v) { return IndexOf(v.names, name).has_value(); });
  }

  [[nodiscard]] Names List(const Batch& sample) override {
    Names names;
    std::vector<size_t> listed(variants_.size());  // Leading fields of each.
    for (const uint32_t row : sample.rows) {
      const Variant* variant = ReadClosely(sample.lines[row]);
      if (variant == nullptr) continue;
      for (size_t& next = listed[static_cast<size_t>(variant - variants_.data())];
           next < variant->names.size() && !IsAbsent(values_[next]); ++next) {
        AddName(names, variant->names[next]);
      }
    }
    return names.empty() ? variants_[0].names : names;
  }

  void Select(const Names& names) override {
    storage_.resize(names.size());
    for (Variant& variant : variants_) {
      for (const std::string& name : names) {
        variant.step_of_column.push_back(IndexOf(variant.names, name));
      }
    }
    column_of_step_.resize(variants_[0].layout.required());
    for (size_t column = 0; column < names.size(); ++column) {
      if (const std::optional<size_t> step = variants_[0].step_of_column[column]) {
        column_of_step_.resize(std::max(column_of_step_.size(), *step + 1));
        column_of_step_[*step] = column;
      }
    }
  }

  void Parse(Batch& batch, Column* columns) override {
    for (size_t column = 0; column < storage_.size(); ++column) {
      Text* values = RoomFor(batch.lines.size(), storage_[column]);
      if (!variants_[0].step_of_column[column]) std::fill_n(values, batch.lines.size(), Text());
      columns[column] = values;
    }
    doubtful_.clear();
    ReadPlainLines(batch);
    if (!doubtful_.empty()) ReadDoubtfulLines(batch);
    if (variants_[0].layout.json_escapes()) Unescape(batch);
  }

 private:
  void ReadPlainLines(const Batch& batch) {
    values_of_step_.clear();
    for (const std::optional<size_t> column : column_of_step_)
      values_of_step_.push_back(column ? storage_[*column].data() : nullptr);
    ReadSteps(variants_[0].layout, batch, values_of_step_, doubtful_);
  }

  void ReadDoubtfulLines(Batch& batch) {
    std::ranges::sort(doubtful_);
    auto next = doubtful_.begin();
    KeepRows(batch.rows, [&](uint32_t row) {
      if (next == doubtful_.end() || *next != row) return true;
      ++next;
      return ReadDoubtfulLine(batch, row);
    });
  }

  bool ReadDoubtfulLine(Batch& batch, uint32_t row) {
    const Variant* variant = ReadClosely(batch.lines[row]);
    if (variant == nullptr) {
      const std::string& reason = reasons_[fields_found_];
      // A line that does not even start like a record is one of the server's messages.
      if (!has_messages_ || reason != reasons_[0]) batch.Reject(row, reason);
      return false;
    }
    for (size_t column = 0; column < storage_.size(); ++column) {
      const std::optional<size_t> step = variant->step_of_column[column];
      storage_[column][row] = step ? values_[*step] : Text();
    }
    return true;
  }

  // Sets `values_` by the first variant that fits, and `fields_found_` by the first of all.
  const Variant* ReadClosely(Text line) {
    for (const Variant& variant : variants_) {
      const LineTemplate::Match match = variant.layout.Read(line, values_.data());
      if (match.whole) return &variant;
      if (&variant == variants_.data()) fields_found_ = match.fields;
    }
    return nullptr;
  }

  void Unescape(Batch& batch) {
    for (std::vector<Text>& values : storage_) {
      for (const uint32_t row : batch.rows) values[row] = UnescapeJson(values[row], batch.arena);
    }
  }

  std::vector<Variant> variants_;
  bool has_messages_;
  Names reasons_;  // By the number of fields found.
  std::vector<std::optional<size_t>> column_of_step_;

  std::vector<std::vector<Text>> storage_;
  std::vector<Text*> values_of_step_;
  Rows doubtful_;
  std::vector<Text> values_;
  size_t fields_found_ = 0;
};

}  // namespace

std::unique_ptr<Parser> MakeTemplateParser(const pb::Format& format) {
  return std::make_unique<TemplateParser>(format);
}

}  // namespace logmill
