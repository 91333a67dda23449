#include "client/output/chart/thinning.h"

#include <algorithm>
#include <utility>

namespace logmill {

size_t Interval::PartOf(double number, size_t count) const {
  const double share = high > low ? std::clamp((number - low) / (high - low), 0.0, 1.0) : 0;
  return std::min(static_cast<size_t>(share * static_cast<double>(count)), count - 1);
}

void LineThinner::Add(Point point) {
  if (std::isnan(point.x + point.y)) return;
  ++added_;
  std::optional<Column>& column = columns_[xs_.PartOf(point.x, kColumns)];
  if (!column) column = {point, point, point, point};
  column->first = std::min(column->first, point);
  column->last = std::max(column->last, point);
  if (point.y < column->lowest.y) column->lowest = point;
  if (point.y > column->highest.y) column->highest = point;
}

std::vector<Point> LineThinner::FromLeftToRight() const {
  std::vector<Point> points;
  for (const std::optional<Column>& column : columns_) {
    if (column)
      points.insert(points.end(), {column->first, column->lowest, column->highest, column->last});
  }
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

std::optional<Point> DotThinner::Scaled(Point point) const {
  if (logarithmic_) point = {std::log(point.x), std::log(point.y)};
  return std::isfinite(point.x) && std::isfinite(point.y) ? std::optional(point) : std::nullopt;
}

bool DotThinner::Measure(Point point) {
  const std::optional<Point> scaled = Scaled(point);
  if (!scaled) return false;
  xs_.Include(scaled->x);
  ys_.Include(scaled->y);
  return true;
}

void DotThinner::Add(Point point) {
  const std::optional<Point> scaled = Scaled(point);
  if (!scaled) return;
  auto spot = taken_[xs_.PartOf(scaled->x, kSpots) * kSpots + ys_.PartOf(scaled->y, kSpots)];
  const bool is_outermost = (scaled->x == xs_.high && !std::exchange(has_rightmost_, true)) ||
                            (scaled->y == ys_.high && !std::exchange(has_highest_, true));
  if (!spot || is_outermost) points_.push_back(point);
  spot = true;
}

}  // namespace logmill
