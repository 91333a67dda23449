#pragma once

#include "client/output/result_writer.h"

// The kinds of chart, each from a result's rows to the body of a gnuplot script.
namespace logmill {

struct ChartSource {
  const pb::Job& job;
  uint64_t rows;  // Before --top.
  std::function<void(const RowVisitor&)> for_each_row;
  ThreadPool& pool;
};

struct Chart {
  std::string script;
  size_t width = 1000;
  size_t height = 600;
};

// By --chart, or else by the shape of the result. Throws a usage error if the two do not fit.
using ChartMaker = Chart (*)(const ChartSource&);
ChartMaker ChooseChart(const pb::Job& job, uint64_t rows);

}  // namespace logmill
