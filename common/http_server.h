#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/file.h"

namespace logmill {

struct HttpRequest {
  Text method;
  Text path;
  Text query;  // What follows the question mark.
};

struct HttpResponse {
  unsigned status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  std::optional<File> file = std::nullopt;  // Sent in place of the body.
  std::vector<std::pair<std::string, std::string>> headers = {};
};

// Plain HTTP for the metrics and the web page, until it is destroyed.
class HttpServer {
 public:
  // Several threads call `answer` at once. What it throws is sent as a 500.
  using Answer = std::function<HttpResponse(const HttpRequest&)>;

  // Port 0 takes any free port. Throws if it cannot listen.
  HttpServer(const std::string& listen, Answer answer);
  ~HttpServer();

  [[nodiscard]] std::string address() const;

 private:
  struct Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace logmill
