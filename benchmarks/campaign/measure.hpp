#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

// Times on the clock, each beside a figure that other programs on the machine disturb less.
namespace measure {

inline rusage usage() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return used;
}

struct Seconds {
    double clock = 0;
    double processor = 0;  // Summed over threads.

    void operator+=(const Seconds& other) {
        clock += other.clock;
        processor += other.processor;
    }
};

inline void print(const std::string& name, double value, const char* unit) {
    std::cout << name << ',' << value << ',' << unit << '\n' << std::flush;
}

inline void print(const std::string& name, const Seconds& time, const char* unit = "s") {
    print(name, time.clock, unit);
    print(name + " (processor time)", time.processor, unit);
}

inline void print_ratio(const std::string& name, const Seconds& slow, const Seconds& fast) {
    print(name, Seconds{slow.clock / fast.clock, slow.processor / fast.processor}, "ratio");
}

template <class Work>
double clock_seconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
Seconds seconds(const Work& work) {
    const std::clock_t start = std::clock();
    const double clock = clock_seconds(work);
    return {clock, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC};
}

template <class Work>
Seconds timed(const std::string& name, const Work& work) {
    const Seconds time = seconds(work);
    print(name, time);
    return time;
}

/// The times of many short calls.
class Latencies {
public:
    template <class Work>
    void time(const Work& work) {
        const auto switches = usage().ru_nivcsw;
        all_.push_back(clock_seconds(work));
        if (usage().ru_nivcsw == switches) {
            undisturbed_.push_back(all_.back());
        }
    }

    [[nodiscard]] std::size_t size() const { return all_.size(); }

    void report(const std::string& call) const {
        print_percentile(call + " median", all_, 50);
        print_percentile(call + " p99", all_, 99);
        print_percentile(call + " p99 (not preempted)", undisturbed_, 99);
    }

private:
    static void print_percentile(const std::string& name, std::vector<double> times, std::size_t percent) {
        if (!times.empty()) {
            std::sort(times.begin(), times.end());
            print(name, 1e6 * times[times.size() * percent / 100], "us");
        }
    }

    std::vector<double> all_;
    std::vector<double> undisturbed_;
};

}  // namespace measure
