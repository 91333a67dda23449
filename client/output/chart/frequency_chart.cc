#include "client/output/chart/frequency_chart.h"

#include <map>

#include "client/output/chart/gnuplot.h"
#include "engine/format/parser.h"
#include "engine/rows/row_codec.h"

namespace logmill {
namespace {

using UrlsByHits = std::map<uint64_t, uint64_t, std::greater<>>;

// Only what gnuplot 4.6, as on CentOS 7, has too. No text from a log goes in.
constexpr const char* kScript = R"gp(# Redraw with: gnuplot freqdist.gp
if (strstrt(GPVAL_TERMINALS, "pngcairo")) set terminal pngcairo size 1000,700; else set terminal png size 1000,700
set output "freqdist.png"
set title "Frequency Distribution of Hits by URL"
set xlabel "URLs (sorted by hits)"
set ylabel "Number of hits"
set logscale xy
set format xy "%.0f"
set xrange [0.9:{}]
set yrange [0.8:{}]
set grid back linetype 1 linewidth 0.5 linecolor rgb "#d8d8d8"
unset key
# Each point is a URL's rank and its hits. Points that would be drawn on top of each other are left out.
plot "-" using 1:2 with linespoints pointtype 7 pointsize 0.5 linewidth 1.5 linecolor rgb "#1f6fb2"
{}e
)gp";

UrlsByHits ReadDistribution(const pb::RowLayout& layout, const std::vector<Run>& runs) {
  const auto [hits, urls] = FrequencyColumns(layout);
  const RowCodec codec(layout);
  std::vector<Text> cells(codec.columns());
  const auto whole = [&](size_t column) {
    return static_cast<uint64_t>(
        std::clamp<Decimal>(ParseDecimal(cells[column]).value_or(0) / kDecimalOne, 0, INT64_MAX));
  };
  UrlsByHits distribution;
  for (const Run& run : runs) {
    while (const std::optional<ByteBuffer> block = run()) {
      Arena arena;
      for (Text rest = block->text(); !rest.empty();) {
        codec.Decode(TakeWithLength(rest), cells.data(), arena);
        if (whole(hits) > 0 && whole(urls) > 0) distribution[whole(hits)] += whole(urls);
      }
    }
  }
  return distribution;
}

// On a logarithmic axis, ranks within a fraction of a percent fall on one spot. So millions of URLs
// need a few thousand points: those far enough apart, and the corners of the steps that show.
std::string Script(const UrlsByHits& distribution) {
  constexpr uint64_t kResolution = 200;
  std::string points;
  uint64_t ranked = 0;
  uint64_t drawn_rank = 0;
  uint64_t drawn_hits = 0;
  const auto draw = [&](uint64_t rank, uint64_t hits) {
    points += fmt::format("{} {}\n", rank, hits);
    drawn_rank = rank;
    drawn_hits = hits;
  };
  for (const auto& [hits, urls] : distribution) {
    const auto next_apart = [&] { return drawn_rank + drawn_rank / kResolution + 1; };
    if (drawn_hits - hits > hits / kResolution) draw(ranked + 1, hits);
    const uint64_t first = ranked + 1;
    ranked += urls;
    while (next_apart() <= ranked) draw(std::max(next_apart(), first), hits);
    if (drawn_rank < ranked && hits < kResolution) draw(ranked, hits);
  }
  const uint64_t most_hits = distribution.empty() ? 1 : distribution.begin()->first;
  return fmt::format(kScript, std::max<uint64_t>(ranked + ranked / 2, 10),
                     std::max<uint64_t>(2 * most_hits, 10), points.empty() ? "0.1 0.1\n" : points);
}

}  // namespace

std::pair<size_t, size_t> FrequencyColumns(const pb::RowLayout& layout) {
  const Names names = ColumnNames(layout);
  const std::optional<size_t> hits = IndexOf(names, "hits");
  const std::optional<size_t> urls = IndexOf(names, "urls");
  if (!hits || !urls)
    Fail(Failure::kUsage, "'frequency_chart' needs a result with the columns hits and urls");
  return {*hits, *urls};
}

std::string DrawFrequencyChart(const pb::RowLayout& layout, const std::vector<Run>& runs,
                               const Path& folder) {
  WriteFile(folder / "freqdist.gp", Script(ReadDistribution(layout, runs)));
  std::string problem = RunGnuplot(folder, {"freqdist.gp"});
  if (!problem.empty()) std::filesystem::remove(folder / "freqdist.png");
  return problem;
}

}  // namespace logmill
