// The rows of another job's result, read by the names of its columns.
#include "engine/format/parser.h"
#include "engine/rows/row_codec.h"
#include "proto/plan.pb.h"

namespace logmill {
namespace {

class RowParser final : public Parser {
 public:
  explicit RowParser(const pb::Format& format) : codec_(format.rows()) {
    for (const pb::RowLayout::Column& column : format.rows().columns()) {
      names_.push_back(column.name());
    }
    cells_.resize(names_.size());
  }

  [[nodiscard]] bool Offers(Text name) const override { return IndexOf(names_, name).has_value(); }
  [[nodiscard]] Names List(const Batch& /*sample*/) override { return names_; }

  void Select(const Names& names) override {
    for (const std::string& name : names) selected_.push_back(IndexOf(names_, name).value_or(0));
    storage_.resize(names.size());
  }

  void Parse(Batch& batch, Column* columns) override {
    for (size_t i = 0; i < storage_.size(); ++i) {
      columns[i] = RoomFor(batch.lines.size(), storage_[i]);
    }
    for (const uint32_t row : batch.rows) {
      codec_.Decode(batch.lines[row], cells_.data(), batch.arena);
      for (size_t i = 0; i < storage_.size(); ++i) storage_[i][row] = cells_[selected_[i]];
    }
  }

 private:
  RowCodec codec_;
  Names names_;
  std::vector<size_t> selected_;
  std::vector<Text> cells_;
  std::vector<std::vector<Text>> storage_;
};

}  // namespace

std::unique_ptr<Parser> MakeRowParser(const pb::Format& format) {
  return std::make_unique<RowParser>(format);
}

}  // namespace logmill
