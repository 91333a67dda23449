// The rows of another job's result, read by the names of its columns.
#include "engine/format/chosen_columns.h"
#include "engine/rows/row_codec.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

class RowParser final : public Parser {
 public:
  explicit RowParser(const pb::Format& format)
      : codec_(format.rows()), names_(ColumnNames(format.rows())), cells_(names_.size()) {}

  [[nodiscard]] bool Offers(Text name) const override { return IndexOf(names_, name).has_value(); }
  [[nodiscard]] Names List(const Batch& /*sample*/) override { return names_; }

  void Select(const Names& names) override {
    for (const std::string& name : names) chosen_.Choose(IndexOf(names_, name).value_or(0));
  }

  void Parse(Batch& batch, Column* columns) override {
    chosen_.Start(batch, columns);
    for (const uint32_t row : batch.rows) {
      codec_.Decode(batch.lines[row], cells_.data(), batch.arena);
      chosen_.Take(row, cells_);
    }
  }

 private:
  RowCodec codec_;
  Names names_;
  std::vector<Text> cells_;
  ChosenColumns chosen_;
};

}  // namespace

std::unique_ptr<Parser> MakeRowParser(const pb::Format& format) {
  return std::make_unique<RowParser>(format);
}

}  // namespace logmill
