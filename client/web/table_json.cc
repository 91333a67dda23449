#include "client/web/table_json.h"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include <map>

#include "client/output/json.h"
#include "client/web/web_page.h"
#include "common/text.h"
#include "engine/rows/top_rows.h"

namespace logmill {
namespace {

constexpr size_t kWidestCell = 300;

void AppendInLowerCase(Text text, std::string& to) {
  icu::StringByteSink<std::string> sink(&to);
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8ToLower("", 0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr,
                            status);
}

// Reads encoded rows as a person sees them.
class RowReader {
 public:
  RowReader(const pb::Job& job, Text search)
      : columns_(ColumnStyles(job)), codec_(job.layout()), cells_(columns_.size()) {
    std::string lower;
    AppendInLowerCase(search, lower);
    words_ = Split(lower, " ");
    std::erase(words_, "");
  }

  [[nodiscard]] const std::vector<ColumnStyle>& columns() const { return columns_; }
  [[nodiscard]] bool searches() const { return !words_.empty(); }

  bool Matches(Text row) {
    if (!searches()) return true;
    Decode(row);
    text_.clear();
    for (size_t i = 0; i < cells_.size(); ++i) {
      AppendInLowerCase(Printable(cells_[i]), text_ += ' ');
      if (const std::string shown = columns_[i].Show(cells_[i]); shown != cells_[i])
        AppendInLowerCase(Printable(shown), text_ += ' ');
    }
    return std::ranges::all_of(words_, [&](Text word) { return Contains(text_, word); });
  }

  std::string Json(Text row) {
    Decode(row);
    size_t column = 0;
    return InScript(
        JsonArray(cells_, [&](Text cell) { return CellJson(columns_[column++], cell); }));
  }

 private:
  void Decode(Text row) {
    arena_.Clear();
    codec_.Decode(row, cells_.data(), arena_);
  }

  std::vector<ColumnStyle> columns_;
  RowCodec codec_;
  std::vector<Text> cells_;
  Arena arena_;
  std::vector<std::string> words_;
  std::string text_;
};

std::vector<Leaders> LeadersFor(const Result& result, const TableRequest& request, size_t count) {
  std::vector<Leaders> all;
  for (const RowOrder order : request.orders) all.emplace_back(result.job().layout(), order, count);
  return all;
}

struct Ranking {
  std::vector<std::vector<uint64_t>> leaders;  // Their ranks, for each order.
  uint64_t searched = 0;
  uint64_t found = 0;
};

Ranking Rank(const Result& result, const TableRequest& request, RowReader& reader) {
  const pb::Job& job = result.job();
  const size_t count = result.is_whole() || reader.searches() || !job.has_leaders_kept()
                           ? request.rows
                           : std::min<size_t>(request.rows, job.leaders_kept());
  const bool needs_all = reader.searches() || HasTopPerPeriod(job) || !result.is_whole() ||
                         request.orders != std::vector{OwnOrder(job.layout())};
  std::vector<Leaders> all = LeadersFor(result, request, count);
  Ranking ranking;
  result.VisitEncoded([&](Text row) {
    if (reader.Matches(row)) {
      for (Leaders& leaders : all) leaders.Offer(row, ranking.searched);
      ++ranking.found;
    }
    return ++ranking.searched < count || needs_all;
  });
  if (!needs_all) ranking.searched = ranking.found = std::min(result.rows(), RowsShown(job));
  for (const Leaders& leaders : all) ranking.leaders.push_back(leaders.Ranks());
  return ranking;
}

// The leaders of all orders together.
struct HeldRows {
  std::map<uint64_t, std::string> json;        // By rank.
  std::vector<std::vector<uint64_t>> ordered;  // All their ranks, for each order.
};

HeldRows Fetch(const Result& result, const TableRequest& request, const Ranking& ranking,
               RowReader& reader) {
  HeldRows held;
  for (const std::vector<uint64_t>& ranks : ranking.leaders) {
    for (const uint64_t rank : ranks) held.json[rank];
  }
  std::vector<Leaders> all = LeadersFor(result, request, held.json.size());
  auto next = held.json.begin();
  uint64_t rank = 0;
  result.VisitEncoded([&](Text row) {
    if (next != held.json.end() && next->first == rank) {
      (next++)->second = reader.Json(row);
      for (Leaders& leaders : all) leaders.Offer(row, rank);
    }
    ++rank;
    return next != held.json.end();
  });
  for (const Leaders& leaders : all) held.ordered.push_back(leaders.Ranks());
  return held;
}

// How many leaders of each order fit into `bytes`, and the place that each gets among the rows.
std::pair<size_t, std::map<uint64_t, size_t>> Fit(const Ranking& ranking, const HeldRows& held,
                                                  size_t bytes) {
  std::map<uint64_t, size_t> places;
  size_t depth = 0;
  for (size_t taken = 0; depth < ranking.leaders[0].size() && taken < bytes; ++depth) {
    for (const std::vector<uint64_t>& ranks : ranking.leaders) {
      if (places.try_emplace(ranks[depth], places.size()).second)
        taken += held.json.at(ranks[depth]).size();
    }
  }
  return {depth, places};
}

std::string OrderJson(RowOrder order) {
  return fmt::format(R"({{"column":{},"descending":{}}})", order.column, order.descending);
}

std::string ColumnJson(const ColumnStyle& column) {
  return fmt::format(R"({{"name":{},"isKey":{},"isNumeric":{}}})", JsonString(column.name),
                     column.is_key, column.is_numeric);
}

// What --top has left out.
std::string TopNote(const Result& result, uint64_t total) {
  if (total >= result.rows()) return "";
  return fmt::format("the top {}{} of {}", WithCommas(RowsShown(result.job())),
                     HasTopPerPeriod(result.job()) ? " in each period," : "",
                     Plural(result.rows(), "row"));
}

}  // namespace

std::vector<RowOrder> KnownOrders(const Result& result) {
  const pb::Job& job = result.job();
  if (!result.is_whole() && job.has_leaders_kept()) return OrdersOfLeaders(job);
  std::vector<RowOrder> orders = {OwnOrder(job.layout())};
  for (size_t column = 0; result.is_whole() && std::cmp_less(column, job.layout().columns_size());
       ++column) {
    for (const RowOrder order : {RowOrder{column, true}, RowOrder{column, false}}) {
      if (order != orders[0]) orders.push_back(order);
    }
  }
  return orders;
}

std::string TableJson(const Result& result, const TableRequest& request) {
  RowReader reader(result.job(), request.search);
  const Ranking ranking = Rank(result, request, reader);
  const HeldRows held = Fetch(result, request, ranking, reader);
  const auto [depth, places] = Fit(ranking, held, request.bytes);

  std::vector<Text> rows(places.size());
  for (const auto& [rank, place] : places) rows[place] = held.json.at(rank);
  std::vector<std::string> sortings;
  for (size_t i = 0; i < request.orders.size(); ++i) {
    std::vector<size_t> sorted;
    for (const uint64_t rank : held.ordered[i]) {
      if (places.contains(rank)) sorted.push_back(places.at(rank));
    }
    sortings.push_back(fmt::format(R"({{"order":{},"rows":[{}]}})", OrderJson(request.orders[i]),
                                   fmt::join(sorted, ",")));
  }
  const uint64_t total = result.is_whole() ? ranking.searched : result.rows();
  return fmt::format(
      R"({{"columns":{},"orders":{},"rows":[{}],"sortings":[{}],"leaders":{},"total":{},)"
      R"("searched":{},"found":{},"topNote":"{}"}})",
      JsonArray(reader.columns(), ColumnJson), JsonArray(KnownOrders(result), OrderJson),
      fmt::join(rows, ","), fmt::join(sortings, ","), depth, total, ranking.searched, ranking.found,
      TopNote(result, total));
}

std::string CellJson(const ColumnStyle& column, Text cell) {
  const std::string logged = JsonString(Excerpt(cell, kWidestCell));
  const std::string shown = JsonString(Excerpt(column.Show(cell), kWidestCell));
  return shown == logged ? logged : fmt::format("[{},{}]", shown, logged);
}

}  // namespace logmill
