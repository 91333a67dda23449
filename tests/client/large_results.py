"""A log whose results are larger than any limit of a page, and what is true of it."""

from collections import Counter
from datetime import datetime, timedelta

from harness import line, write

START = datetime(2023, 1, 2)
SILENT_HOURS = range(2000, 6000)
PEAK_HOUR = 7001
HOURS = [hour for hour in range(8760) if hour not in SILENT_HOURS]


def stamp(hour):
    return f"{START + timedelta(hours=hour):%d/%b/%Y:%H:%M:%S} +0000"


class LargeLog:
    """1,100 URLs with as many different counts. The clients with few hits have the most bytes."""

    def __init__(self, folder):
        requests = [
            (f"/p{url}", (url * 31 + n) % 1500, HOURS[(url * 7 + n * 13) % len(HOURS)])
            for url in range(1, 1101)
            for n in range(url)
        ]
        requests += [("/top", n % 300, PEAK_HOUR) for n in range(9126)]
        requests += [("/caf%C3%A9/\\xE4\\xB8\\xAD", 1499, PEAK_HOUR + 1)]
        self.urls, self.hours, self.hits, self.bytes = Counter(), Counter(), Counter(), Counter()
        stamps, lines = {hour: stamp(hour) for hour in HOURS}, []
        for url, client, hour in requests:
            host = f"198.18.{client // 250}.{client % 250}"
            self.urls[url] += 1
            self.hours[hour] += 1
            self.hits[host] += 1
            self.bytes[host] += 1000 * client
            lines.append(line(url, host, stamps[hour], size=1000 * client))
        self.path = write(folder / "large.log", lines)

    def clients(self, by):
        """The first ten rows of host, hits and bytes. Ties go by hits, and then by host."""
        hosts = sorted(self.hits, key=lambda host: (-by[host], -self.hits[host], host))
        return [[host, str(self.hits[host]), str(self.bytes[host])] for host in hosts[:10]]

    def peak(self):
        return f"{START + timedelta(hours=PEAK_HOUR):%F %R}", f"{self.hours[PEAK_HOUR]:,}"

    def check_line_of_hours(self, points):
        """It has the peak in its place, and lies at zero through the silent months."""
        share, highest = max(points, key=lambda point: point[1])
        assert abs(share - PEAK_HOUR / HOURS[-1]) < 0.01
        assert abs(highest / self.hours[PEAK_HOUR] - 1) < 0.01
        start, end = (hour / HOURS[-1] for hour in (SILENT_HOURS[0], SILENT_HOURS[-1]))
        zeros = [share for share, value in points if value < 4]
        assert abs(zeros[0] - start) < 0.01 and abs(zeros[-1] - end) < 0.01
        assert not [point for point in points if start + 0.01 < point[0] < end - 0.01]
