// A chart of a whole result, chosen and thinned. gnuplot and the pages both draw these.
#pragma once

#include <variant>

#include "client/output/chart/period_scale.h"
#include "client/output/chart/thinning.h"
#include "client/output/column_style.h"
#include "client/output/result_writer.h"

namespace logmill {

// The first rows. Each aggregate has its own scale.
struct BarChart {
  struct Bars {
    ColumnStyle column;
    std::vector<std::string> cells;
  };
  std::vector<std::string> labels;
  std::vector<Bars> aggregates;
};

struct LineChart {
  struct Line {
    std::string label;                          // Empty if its panel has no other.
    std::vector<std::vector<Point>> stretches;  // Between two of these, the line has no value.
  };
  struct Panel {
    ColumnStyle column;
    std::vector<Line> lines;
  };
  std::string x_name;
  std::optional<PeriodScale> periods;  // If set, x is the start of a period.
  Interval xs;
  std::vector<Panel> panels;
  bool is_thinned = false;
};

struct DotChart {
  std::string x_name;
  ColumnStyle column;
  bool is_logarithmic;
  std::vector<Point> points;
};

struct Histogram {
  std::string x_name;
  std::string y_name;
  std::vector<double> edges;  // One more than there are bins.
  std::vector<double> heights;
};

struct Chart {
  std::string title;  // It says so if the chart has only some of the rows.
  std::variant<BarChart, LineChart, DotChart, Histogram> shape;
};

// Throws a usage error if the job has no number to draw, or if its --chart is unknown.
void CheckChart(const pb::Job& job);

// The kind that --chart names, or else the one that suits the result.
Chart MakeChart(const Result& result);

}  // namespace logmill
