// A result may have millions of rows, and a chart has a thousand columns of pixels. These keep the
// points that can be told apart, in memory that does not grow with the rows.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

namespace logmill {

struct Point {
  double x;
  double y;
  auto operator<=>(const Point&) const = default;
};

// The least and the greatest of some numbers.
struct Interval {
  void Include(double number) {
    low = std::fmin(low, number);
    high = std::fmax(high, number);
  }

  // Which of `count` equal parts holds the number.
  [[nodiscard]] size_t PartOf(double number, size_t count) const;

  double low = NAN;
  double high = NAN;
};

// Keeps the first, last, lowest and highest point of each column, so a line keeps its peaks.
class LineThinner {
 public:
  static constexpr size_t kColumns = 1000;

  explicit LineThinner(Interval xs) : xs_(xs), columns_(kColumns) {}

  // In any order. A point with a missing coordinate is left out.
  void Add(Point point);
  [[nodiscard]] std::vector<Point> FromLeftToRight() const;
  [[nodiscard]] bool is_thinned() const { return FromLeftToRight().size() < added_; }

 private:
  struct Column {
    Point first;
    Point last;
    Point lowest;
    Point highest;
  };

  Interval xs_;
  std::vector<std::optional<Column>> columns_;
  size_t added_ = 0;
};

// Keeps the first dot that falls on each spot, and the rightmost and the highest of all.
class DotThinner {
 public:
  explicit DotThinner(bool logarithmic) : logarithmic_(logarithmic) {}

  // Show it all points with Measure, and then again with Add. Both leave out those that cannot be
  // drawn, for which Measure returns false.
  bool Measure(Point point);
  void Add(Point point);

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

 private:
  static constexpr size_t kSpots = 400;  // Along each axis.

  [[nodiscard]] std::optional<Point> Scaled(Point point) const;

  bool logarithmic_;
  Interval xs_;
  Interval ys_;
  std::vector<bool> taken_ = std::vector<bool>(kSpots * kSpots);
  std::vector<Point> points_;
  bool has_rightmost_ = false;
  bool has_highest_ = false;
};

}  // namespace logmill
