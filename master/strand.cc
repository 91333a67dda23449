#include "master/strand.h"

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

namespace logmill {

namespace asio = boost::asio;

struct Strand::Loop {
  Loop(std::chrono::milliseconds tick_period, std::function<void()> on_tick)
      : period(tick_period), tick(std::move(on_tick)) {
    ScheduleTick();
  }

  ~Loop() {
    thread.stop();
    thread.join();
  }

  void ScheduleTick() {
    timer.expires_after(period);
    timer.async_wait([this](const boost::system::error_code& cancelled) {
      if (cancelled) return;
      tick();
      ScheduleTick();
    });
  }

  std::chrono::milliseconds period;
  std::function<void()> tick;
  asio::thread_pool thread{1};
  asio::strand<asio::thread_pool::executor_type> strand = asio::make_strand(thread);
  asio::steady_timer timer{strand};
};

Strand::Strand(std::chrono::milliseconds period, std::function<void()> tick)
    : loop_(std::make_unique<Loop>(period, std::move(tick))) {}

Strand::~Strand() = default;

void Strand::Run(const std::function<void()>& work) {
  asio::post(loop_->strand, std::packaged_task<void()>(std::cref(work))).get();
}

void Strand::RunUntil(const std::string& topic, std::chrono::milliseconds patience,
                      const std::function<bool()>& attempt) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::shared_future<void> news;
  do {
    Run([&] { news = attempt() ? std::shared_future<void>() : awaited_[topic].future; });
  } while (news.valid() && news.wait_until(deadline) == std::future_status::ready);
}

void Strand::Announce(const std::string& topic) {
  if (auto news = awaited_.extract(topic)) news.mapped().promise.set_value();
}

}  // namespace logmill
