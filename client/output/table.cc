#include "client/output/table.h"

#include <numeric>

#include "common/text.h"

namespace logmill {
namespace {

constexpr Text kGap = "  ";
constexpr size_t kNarrowestText = 12;

std::string GroupDigits(std::string number) {
  const size_t end = std::min(number.find('.'), number.size());
  if (!std::all_of(number.begin(), number.begin() + static_cast<ptrdiff_t>(end), IsDigit))
    return number;
  for (size_t at = end; at > 3;) number.insert(at -= 3, ",");
  return number;
}

// Takes from the widest column of text until the rows fit.
void Narrow(const std::vector<Heading>& headings, size_t width, std::vector<size_t>& widths) {
  for (size_t& column : widths) column = std::min(column, std::max(width, kNarrowestText));
  size_t total = std::accumulate(widths.begin(), widths.end(), kGap.size() * (widths.size() - 1));
  for (; total > width; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (!headings[i].numeric && widths[i] > (widest != nullptr ? *widest : kNarrowestText))
        widest = &widths[i];
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

}  // namespace

std::string Table(const std::vector<Heading>& headings, std::vector<std::vector<std::string>> rows,
                  std::optional<size_t> width) {
  rows.emplace(rows.begin());
  for (const Heading& heading : headings) rows[0].push_back(heading.name);
  std::vector<size_t> widths(headings.size());
  for (std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(headings[i].numeric ? GroupDigits(row[i]) : row[i]);
      widths[i] = std::max(widths[i], DisplayWidth(row[i]));
    }
  }
  if (width) Narrow(headings, *width, widths);

  std::string table;
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Excerpt(row[i], std::max<size_t>(widths[i], 1));
      const size_t padding = widths[i] - std::min(widths[i], DisplayWidth(cell));
      const bool last = i + 1 == row.size();
      table.append(headings[i].numeric ? padding : 0, ' ').append(cell);
      table.append(headings[i].numeric || last ? 0 : padding, ' ').append(last ? "\n" : kGap);
    }
  }
  return table;
}

}  // namespace logmill
