#include "common/http_server.h"

#include <unistd.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include "common/text.h"

namespace logmill {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

constexpr size_t kThreads = 4;
// So that silent callers cannot use up a daemon's descriptors.
constexpr size_t kMostConnections = 128;
constexpr std::chrono::seconds kRequestPatience(10);
constexpr std::chrono::hours kResponsePatience(1);

tcp::endpoint EndpointOf(const std::string& address, asio::thread_pool& threads) {
  const size_t colon = address.rfind(':');
  const std::string host = ReplaceAll(ReplaceAll(address.substr(0, colon), "[", ""), "]", "");
  return *tcp::resolver(threads).resolve(host, address.substr(colon + 1)).begin();
}

template <typename Body>
asio::awaitable<void> Send(beast::tcp_stream& stream, const HttpResponse& answer,
                           typename Body::value_type body) {
  http::response<Body> response(static_cast<http::status>(answer.status), 11, std::move(body));
  response.set(http::field::content_type, answer.type);
  response.set(http::field::cache_control, "no-store");
  response.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : answer.headers) response.set(name, value);
  response.keep_alive(false);
  response.prepare_payload();
  stream.expires_after(kResponsePatience);
  co_await http::async_write(stream, response, asio::use_awaitable);
}

http::file_body::value_type BodyOf(const File& file) {
  beast::file copy;
  copy.native_handle(dup(file.descriptor()));
  beast::error_code error;
  copy.seek(0, error);
  http::file_body::value_type body;
  body.reset(std::move(copy), error);
  if (error) throw beast::system_error(error);
  return body;
}

}  // namespace

struct HttpServer::Loop {
  Loop(const std::string& listen, Answer given)
      : answer(std::move(given)), acceptor(threads, EndpointOf(listen, threads)) {
    asio::co_spawn(threads, Accept(), asio::detached);
  }
  ~Loop() {
    threads.stop();
    threads.join();
  }

  asio::awaitable<void> Accept() {
    while (true) {
      const asio::any_io_executor strand = asio::make_strand(threads);
      beast::error_code error;
      tcp::socket socket =
          co_await acceptor.async_accept(strand, asio::redirect_error(asio::use_awaitable, error));
      if (error) {  // As when the process has no descriptor left. Trying again at once would spin.
        asio::steady_timer pause(threads, std::chrono::milliseconds(100));
        co_await pause.async_wait(asio::use_awaitable);
      }
      if (error || connections >= kMostConnections) continue;
      ++connections;
      asio::co_spawn(strand, Serve(beast::tcp_stream(std::move(socket))),
                     [this](const std::exception_ptr& /*caller_left*/) { --connections; });
    }
  }

  asio::awaitable<void> Serve(beast::tcp_stream stream) {
    beast::flat_buffer buffer;
    http::request<http::empty_body> request;
    stream.expires_after(kRequestPatience);
    co_await http::async_read(stream, buffer, request, asio::use_awaitable);
    Text target = request.target();
    const Text path = TakeUntil(target, '?');
    const HttpResponse response = TryAnswer({request.method_string(), path, target});
    if (response.file) {
      co_await Send<http::file_body>(stream, response, BodyOf(*response.file));
    } else {
      co_await Send<http::string_body>(stream, response, response.body);
    }
  }

  [[nodiscard]] HttpResponse TryAnswer(const HttpRequest& request) const {
    try {
      return answer(request);
    } catch (const std::exception& error) {
      return {.status = 500, .body = error.what()};
    }
  }

  Answer answer;
  std::atomic<size_t> connections = 0;
  asio::thread_pool threads{kThreads};
  tcp::acceptor acceptor;
};

HttpServer::HttpServer(const std::string& listen, Answer answer) {
  try {
    loop_ = std::make_unique<Loop>(listen, std::move(answer));
  } catch (const beast::system_error& error) {
    Fail(Failure::kSystem, "cannot listen on {}: {}", Printable(listen), error.code().message());
  }
}

HttpServer::~HttpServer() = default;

std::string HttpServer::address() const {
  return (std::ostringstream() << loop_->acceptor.local_endpoint()).str();
}

}  // namespace logmill
