#include "client/output/table.h"

#include <numeric>

#include "client/output/terminal.h"
#include "common/decimal.h"
#include "common/text.h"

namespace logmill {
namespace {

constexpr Text kGap = "  ";
constexpr size_t kNarrowestText = 12;
constexpr size_t kNarrowestBar = 8;
constexpr size_t kWidestBar = 20;
constexpr size_t kNarrowestWithBars = 60;

// Takes from the widest column of text until the rows fit. Returns their width.
size_t Narrow(const std::vector<Heading>& headings, size_t width, std::vector<size_t>& widths) {
  for (size_t& column : widths) column = std::min(column, std::max(width, kNarrowestText));
  size_t total = std::accumulate(widths.begin(), widths.end(), kGap.size() * (widths.size() - 1));
  for (; total > width; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (!headings[i].numeric && widths[i] > (widest != nullptr ? *widest : kNarrowestText))
        widest = &widths[i];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return total;
}

// A share of the largest for each row.
std::vector<double> Shares(const std::vector<std::vector<std::string>>& rows, size_t column) {
  std::vector<double> shares;
  double largest = 0;
  for (const std::vector<std::string>& row : rows) {
    largest = std::max(
        largest, shares.emplace_back(static_cast<double>(ParseDecimal(row[column]).value_or(0))));
  }
  for (double& share : shares) share = largest > 0 ? share / largest : 0;
  return shares;
}

std::string Line(const std::vector<Heading>& headings, const std::vector<size_t>& widths,
                 const std::vector<std::string>& row, bool pad_last) {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string cell = Excerpt(row[i], std::max<size_t>(widths[i], 1));
    const size_t padding = widths[i] - std::min(widths[i], DisplayWidth(cell));
    const bool open_ended = i + 1 == row.size() && !pad_last;
    line.append(i > 0 ? kGap : "").append(headings[i].numeric ? padding : 0, ' ').append(cell);
    line.append(headings[i].numeric || open_ended ? 0 : padding, ' ');
  }
  return line;
}

}  // namespace

std::string Table(const std::vector<Heading>& headings, std::vector<std::vector<std::string>> rows,
                  std::optional<size_t> width, std::optional<size_t> barred) {
  const bool has_bars =
      barred && headings[*barred].numeric && rows.size() > 1 && width >= kNarrowestWithBars;
  const std::vector<double> shares = has_bars ? Shares(rows, *barred) : std::vector<double>();
  rows.emplace(rows.begin());
  for (const Heading& heading : headings) rows[0].push_back(heading.name);
  std::vector<size_t> widths(headings.size());
  for (std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(headings[i].numeric ? WithCommas(row[i]) : row[i]);
      widths[i] = std::max(widths[i], DisplayWidth(row[i]));
    }
  }
  size_t bar_width = 0;
  if (width) {
    const size_t used =
        Narrow(headings, *width - (has_bars ? kGap.size() + kNarrowestBar : 0), widths);
    if (has_bars && used + kGap.size() < *width)
      bar_width = std::min(*width - used - kGap.size(), kWidestBar);
  }

  const std::string heading = Line(headings, widths, rows[0], false);
  std::string table = (width ? Inked(heading, Ink::kBold) : heading) + "\n";
  for (size_t i = 1; i < rows.size(); ++i) {
    table += Line(headings, widths, rows[i], bar_width > 0);
    if (bar_width > 0 && shares[i - 1] > 0)
      table.append(kGap).append(Inked(Bar(shares[i - 1], bar_width), Ink::kCyan));
    table += "\n";
  }
  return table;
}

}  // namespace logmill
