// C++20 coroutines that move between the threads of a pool, and keep their zones.
#include <stint/stint.h>

#include <chrono>
#include <coroutine>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

class Queue {
  public:
    void push(std::coroutine_handle<> coroutine) {
        std::lock_guard lock(mutex);
        ready.push_back(coroutine);
    }

    void drain() {
        STINT_FUNCTION();
        while (std::coroutine_handle<> coroutine = pop()) {
            // The scheduler's own zones wait meanwhile, so that the coroutine cannot take them along.
            void *own_zones = stint_suspend();
            coroutine.resume();
            stint_resume(own_zones);
        }
    }

  private:
    std::coroutine_handle<> pop() {
        std::lock_guard lock(mutex);
        if (ready.empty())
            return nullptr;
        std::coroutine_handle<> first = ready.front();
        ready.pop_front();
        return first;
    }

    std::mutex mutex;
    std::deque<std::coroutine_handle<>> ready;
};

// Awaiting it goes to the back of the queue.
class Yield {
  public:
    explicit Yield(Queue &to) : queue(to) {
    }
    Yield(const Yield &) = delete;
    // If the coroutine is destroyed while it waits, its zones still have to end.
    ~Yield() {
        stint_resume(zones);
    }

    bool await_ready() const {
        return false;
    }

    // Another thread may resume the coroutine as soon as it is in the queue, so the zones come off first.
    void await_suspend(std::coroutine_handle<> coroutine) {
        zones = stint_suspend();
        queue.push(coroutine);
    }

    void await_resume() {
        stint_resume(zones);
        zones = nullptr;
    }

  private:
    Queue &queue;
    void *zones = nullptr;
};

struct Task {
    struct promise_type {
        Task get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {
        }
        void unhandled_exception() {
            std::terminate();
        }
    };

    std::coroutine_handle<> coroutine;
};

static void work(const char *name, int microseconds) {
    STINT_ZONE_NAMED(name);
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
}

static Task serve(Queue &queue) {
    // A zone leaves out the time in the queue, and a span has it.
    uint64_t arrival = stint_now();
    {
        STINT_ZONE("request");
        work("parse", 100);
        co_await Yield(queue);
        work("query", 400);
        co_await Yield(queue);
        work("reply", 200);
    }
    stint_record("latency", arrival);
}

int main() {
    Queue queue;
    for (int i = 0; i < 50; i++)
        queue.push(serve(queue).coroutine);
    std::thread helper([&] { queue.drain(); });
    queue.drain();
    helper.join();
}
