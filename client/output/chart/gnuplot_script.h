#pragma once

#include "client/output/chart/chart.h"

namespace logmill {

struct GnuplotScript {
  std::string commands;
  // The files that the commands read, each called by its index. gnuplot 6 warns of data inside a
  // multiplot's script, and 4.6 has no data blocks.
  std::vector<std::string> files = {};
  size_t width = 1000;
  size_t height = 600;
};

// All but the choice of terminal and output.
GnuplotScript ScriptOf(const Chart& chart);

}  // namespace logmill
