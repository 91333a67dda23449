// The rows of a result that a page's table shows. All sorting is done here, over the whole result.
#pragma once

#include "client/output/column_style.h"
#include "client/output/result_writer.h"
#include "engine/rows/leaders.h"

namespace logmill {

struct TableRequest {
  std::vector<RowOrder> orders;
  size_t rows;              // In each order.
  size_t bytes;             // Of all rows. If they are long, there are fewer.
  std::string search = {};  // Each of its words must be in some cell, as shown or as logged.
};

// The orders in which the result's first rows are known. The first is its own.
std::vector<RowOrder> KnownOrders(const Result& result);

// The `Table` of pages/data.ts.
std::string TableJson(const Result& result, const TableRequest& request);

// The `Cell` of pages/data.ts. A long one is cut.
std::string CellJson(const ColumnStyle& column, Text cell);

}  // namespace logmill
