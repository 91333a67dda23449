// logmill-sample [DAYS [VISITS_A_DAY]]: the nginx log of a made-up shop behind a load balancer.
// It has people, crawlers, a health check, and one incident. The same arguments give the same
// bytes.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <random>

#include "common/text.h"

namespace logmill {
namespace {

constexpr int64_t kHour = 3600;
constexpr int64_t kDay = 24 * kHour;
constexpr int64_t kStart = 1'780'272'000;  // Monday, 2026-06-01.
// On the second Thursday, the payment service behind /api/checkout stops answering.
constexpr int64_t kIncidentStart = kStart + 10 * kDay + 14 * kHour + 300;
constexpr int64_t kIncidentEnd = kIncidentStart + 4500;

constexpr auto kByHour =
    std::to_array<double>({0.3,  0.18, 0.12, 0.1, 0.12, 0.2, 0.4,  0.7, 1.0,  1.3, 1.45, 1.5,
                           1.65, 1.55, 1.4,  1.3, 1.3,  1.4, 1.55, 1.8, 1.95, 1.7, 1.1,  0.6});
constexpr auto kByWeekday = std::to_array<double>({1.15, 1.2, 1.1, 1.1, 0.95, 0.6, 0.85});

// In each of these lists, the earlier entries are chosen more often.
constexpr auto kKinds = std::to_array<Text>(
    {"mug", "teapot", "kettle", "bowl", "tray", "jug", "grinder", "caf%C3%A9-set", "spoon", "tin"});
constexpr auto kLooks = std::to_array<Text>(
    {"blue", "stoneware", "copper", "glass", "oak", "enamel", "green", "bamboo", "tall", "travel"});
constexpr auto kArticles = std::to_array<Text>(
    {"how-to-brew-green-tea", "cold-brew-at-home", "%E6%8A%B9%E8%8C%B6", "caring-for-copper"});
constexpr auto kReferers = std::to_array<Text>(
    {"https://search.example/", "-", "https://social.example/", "https://news.example.org/kitchen",
     "https://mail.example/", "https://forum.example.net/t/teapots"});
constexpr auto kBrowsers = std::to_array<Text>(
    {"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like "
     "Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
     "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
     "Chrome/137.0.0.0 Safari/537.36",
     "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/137.0.0.0 "
     "Mobile Safari/537.36",
     "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
     "Version/18.5 Safari/605.1.15",
     "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
     "Chrome/137.0.0.0 Safari/537.36 Edg/137.0.0.0",
     "Mozilla/5.0 (X11; Linux x86_64; rv:139.0) Gecko/20100101 Firefox/139.0"});
constexpr auto kCrawlers = std::to_array<Text>(
    {"Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
     "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
     "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.2"});
constexpr auto kProbes = std::to_array<Text>({"/wp-login.php", "/.env", "/admin/", "/.git/config"});

struct Client {
  std::string address;  // "-" for the load balancer itself.
  Text agent;
  double time;
  std::string referer = "-";
};

struct Request {
  std::string url;
  double usual_seconds;
  uint64_t usual_bytes;
  int status = 200;
  Text method = "GET";
};

class Site {
 public:
  explicit Site(double visits_a_day) : visits_a_day_(visits_a_day) {}

  // Writes the lines of this minute, and holds those of visits that go on past it.
  void PlayMinute(int64_t start) {
    const int64_t day = (start - kStart) / kDay;
    const double rate = visits_a_day_ / 1440 * kByHour[start % kDay / kHour] * kByWeekday[day % 7] *
                        (1 + 0.008 * static_cast<double>(day));
    const auto now = static_cast<double>(start);
    for (double at = Wait(60 / rate); at < 60; at += Wait(60 / rate)) Visit(now + at);
    if (Chance(visits_a_day_ / 100'000)) Crawl(now);
    if (Chance(0.004)) Probe(now);
    Client balancer{"-", "ELB-HealthChecker/2.0", now};
    if (start % 300 == 0) Serve(balancer, {"/healthz", 0.001, 2});
    for (; !lines_.empty() && lines_.begin()->first < start + 60; lines_.erase(lines_.begin()))
      fmt::print("{}", lines_.begin()->second);
  }

 private:
  double Uniform() { return (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53; }
  bool Chance(double share) { return Uniform() < share; }
  double Wait(double mean) { return -mean * std::log(Uniform()); }
  size_t Popular(size_t count) {
    return static_cast<size_t>(std::pow(static_cast<double>(count) + 1, Uniform())) - 1;
  }
  Text Pick(const auto& choices) { return choices[Popular(choices.size())]; }

  static std::string ProductName(size_t number) {
    return fmt::format("{}-{}-{}", kLooks[number * 7 % 10], kKinds[(number + number / 10) % 10],
                       1000 + number);
  }

  void Serve(Client& client, const Request& request) {
    const double seconds = request.usual_seconds * (0.6 + Wait(0.4) * (Chance(0.02) ? 8 : 1));
    client.time += request.status == 504 ? 30 : seconds;
    const auto end = static_cast<int64_t>(client.time);
    const uint64_t bytes = request.usual_bytes * (80 + std::hash<Text>()(request.url) % 40) / 100;
    lines_.emplace(
        end,
        fmt::format(
            R"(10.0.0.{} - - [{:%d/%b/%Y:%H:%M:%S} +0000] "{} {} HTTP/1.1" {} {} "{}" "{}" "{}" rt={:.3f}{})",
            11 + random_() % 2, fmt::gmtime(end), request.method, request.url, request.status,
            request.status == 304 ? 0 : bytes, client.referer, client.agent, client.address,
            request.status == 504 ? 30.001 : seconds, '\n'));
  }

  // The page, and then the time that it takes to read.
  void Open(Client& person, const Request& page, const std::vector<Request>& files = {}) {
    Serve(person, page);
    person.referer = "https://shop.example" + page.url;
    for (const Request& file : files) Serve(person, file);
    person.time += 3 + Wait(35);
  }

  void Visit(double time) {
    // Some come back often, and most only once.
    const uint64_t number = Chance(0.3) ? random_() % (50 + random_() % 4950) : random_() % 120'000;
    Client person{
        number % 5 == 0
            ? fmt::format("2001:db8:{:x}::{:x}", number / 16, number % 16 + 1)
            : fmt::format("198.{}.{}.{}", 18 + number % 2, number / 2 % 256, 1 + number / 512),
        kBrowsers[number % 17 % 9 % kBrowsers.size()], time, std::string(Pick(kReferers))};
    const int cached = number < 5000 ? 304 : 200;
    const std::vector<Request> assets = {{"/static/site.css", 0.002, 41'000, cached},
                                         {"/static/app.js", 0.003, 180'000, cached}};
    if (Chance(0.02)) return Open(person, {"/sale/spring", 0.01, 900, 404});
    const std::string home = Chance(0.15) ? fmt::format("/?campaign={}", Popular(100'000)) : "/";
    Open(person,
         Chance(0.7) ? Request{home, 0.03, 24'000}
                     : Request{fmt::format("/blog/{}", Pick(kArticles)), 0.04, 31'000},
         assets);
    while (Chance(0.6)) {
      Open(person, Chance(0.3) ? Request{fmt::format("/search?q={}", Pick(kLooks)), 0.35, 19'000}
                               : Request{fmt::format("/shop/{}", Pick(kKinds)), 0.08, 36'000});
      if (Chance(0.25)) continue;
      const std::string product = ProductName(Popular(900));
      Open(person, {"/product/" + product, 0.06, 28'000},
           {{fmt::format("/images/{}.jpg", product), 0.008, 140'000}});
      if (Chance(0.25)) return Buy(person);
    }
  }

  void Buy(Client& person) {
    Serve(person, {"/api/cart", 0.05, 300, 201, "POST"});
    Open(person, {"/cart", 0.05, 12'000});
    if (Chance(0.35)) return;
    Open(person, {"/checkout", 0.09, 15'000});
    while (person.time >= kIncidentStart && person.time < kIncidentEnd) {
      Serve(person, {"/api/checkout", 0, 170, 504, "POST"});
      if (Chance(0.04)) return;
      person.time += 2;  // The page tries again by itself.
    }
    const int status = Chance(0.004) ? 500 : 200;
    Serve(person, {"/api/checkout", 0.7, 400, status, "POST"});
    if (status == 200) Open(person, {"/thanks", 0.04, 9000});
  }

  void Crawl(double time) {
    const size_t which = Popular(kCrawlers.size());
    Client crawler{fmt::format("192.0.2.{}", 1 + 20 * which + random_() % 4), kCrawlers[which],
                   time};
    Serve(crawler, {"/robots.txt", 0.001, 120});
    for (; Chance(0.93); crawler.time += 2) {
      const size_t product = random_() % 940;  // The last forty are sold no more.
      Serve(crawler, product < 900 ? Request{"/product/" + ProductName(product), 0.06, 28'000}
                                   : Request{"/product/" + ProductName(product), 0.01, 900, 404});
    }
  }

  void Probe(double time) {
    Client scanner{fmt::format("203.0.113.{}", 1 + Popular(200)), "python-requests/2.32.3", time};
    for (const Text path : kProbes) {
      if (Chance(0.7)) Serve(scanner, {std::string(path), 0.01, 900, 404});
    }
  }

  double visits_a_day_;
  std::mt19937_64 random_{std::hash<Text>()("shop")};
  std::multimap<int64_t, std::string> lines_;
};

}  // namespace
}  // namespace logmill

int main(int argc, char** argv) {
  const auto argument = [&](int index, uint32_t usual) {
    return argc > index ? logmill::ParseNumber<uint32_t>(argv[index]).value_or(0) : usual;
  };
  const int64_t days = argument(1, 14);
  const uint32_t visits = argument(2, 5000);
  if (days == 0 || visits == 0 || argc > 3) {
    std::fputs("usage: logmill-sample [DAYS [VISITS_A_DAY]]\n", stderr);
    return 2;
  }
  logmill::Site site(visits);
  for (int64_t minute = 0; minute < days * 1440; ++minute)
    site.PlayMinute(logmill::kStart + 60 * minute);
  return 0;
}
