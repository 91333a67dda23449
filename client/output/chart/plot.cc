#include "client/output/chart/plot.h"

#include <isa-l/crc.h>

#include "client/interrupt.h"
#include "client/output/chart/gnuplot.h"
#include "client/output/chart/gnuplot_script.h"
#include "client/output/own_files.h"
#include "client/output/result_writer.h"
#include "common/memory.h"
#include "common/text.h"

namespace logmill {
namespace {

// By these logmill knows its own pictures: a comment, or a PNG's text chunk after its header.
constexpr Text kSvgMark = "<!-- Drawn by logmill -->\n";
constexpr Text kPngMark{"tEXtSoftware\0logmill", 20};
constexpr size_t kPngHeaderSize = 33;

std::string BigEndian(uint32_t number) {
  number = __builtin_bswap32(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string Marked(std::string picture, bool is_svg) {
  if (is_svg) return picture.insert(picture.find('\n') + 1, kSvgMark);
  const uint32_t sum =
      crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(kPngMark.data()), kPngMark.size());
  return picture.insert(kPngHeaderSize, fmt::format("{}{}{}", BigEndian(kPngMark.size() - 4),
                                                    kPngMark, BigEndian(sum)));
}

bool IsOwnPicture(Text head) {
  return Contains(head.substr(0, 200), head.starts_with("<?xml") ? kSvgMark : kPngMark);
}

std::string EndingOf(const pb::JobOptions& options) {
  return LowerCase(Path(options.plot()).extension().native());
}

std::string Preamble(const GnuplotScript& script, bool is_svg) {
  const std::string size = fmt::format("size {},{} noenhanced", script.width, script.height);
  return "set encoding utf8\n" +
         (is_svg ? fmt::format("set terminal svg {} font 'sans,13' background rgb 'white'\n", size)
                 : fmt::format("set terminal pngcairo {} font 'sans,10'\n", size)) +
         "set output 'picture'\n";
}

// gnuplot would copy these into an SVG as they are, and they are not text to XML.
std::string SafeForSvg(std::string script) {
  const auto escaped = [](Text text) { return ReplaceAll(GnuplotString(text), "\"", ""); };
  for (const auto& [unsafe, safe] : {std::pair("&#x", "&#x26;#x"),
                                     {"]]>", "]]&#x3E;"},
                                     {"\uFFFE", "\uFFFD"},
                                     {"\uFFFF", "\uFFFD"}})
    script = ReplaceAll(script, escaped(unsafe), escaped(safe));
  return script;
}

}  // namespace

void CheckPlotFile(const pb::JobOptions& options) {
  if (options.plot().empty()) {
    if (!options.chart().empty()) Fail(Failure::kUsage, "--chart goes with --plot FILE");
    return;
  }
  if (EndingOf(options) != ".png" && EndingOf(options) != ".svg")
    Fail(Failure::kUsage, "--plot: '{}' does not end in .png or .svg", Printable(options.plot()));
  CheckOwnFile("--plot", options.plot(), IsOwnPicture);
  if (const std::string problem = RunGnuplot(".", {"-e", "quit"}); !problem.empty())
    Fail(Failure::kSystem, "--plot: {}", problem);
}

void CheckPlotShape(const pb::Job& job) {
  if (!job.options().plot().empty()) CheckChart(job);
}

void DrawPlot(const Outcome& outcome, int job, ThreadPool& pool) {
  const pb::Job& drawn = outcome.submission.plan().jobs(job);
  const GnuplotScript script = ScriptOf(MakeChart({outcome, job, pool}));
  const bool is_svg = EndingOf(drawn.options()) == ".svg";

  const Draft folder(SpillFolder() / "plot");
  const OnInterrupt discard([&] { folder.Discard(); });
  MakePrivateFolder(folder.path());
  WriteFile(folder.path() / "script",
            Preamble(script, is_svg) + (is_svg ? SafeForSvg(script.commands) : script.commands));
  for (size_t i = 0; i < script.files.size(); ++i)
    WriteFile(folder.path() / std::to_string(i), script.files[i]);
  if (const std::string problem = RunGnuplot(folder.path(), {"script"}); !problem.empty())
    Fail(Failure::kSystem, "{}: {}", Printable(drawn.options().plot()), problem);
  WriteOwnFile(drawn.options().plot(), Marked(ReadFile(folder.path() / "picture"), is_svg));
}

}  // namespace logmill
