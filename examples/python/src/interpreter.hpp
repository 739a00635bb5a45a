#pragma once

// Running C++ while other Python threads go on.

#include <nanobind/nanobind.h>

#include <chrono>
#include <crowdsage/inference/progress.hpp>
#include <thread>

namespace binding {

namespace nb = nanobind;

/// Releases the GIL for as long as it lives. No Python object may be touched meanwhile.
class WithoutGil {
public:
    WithoutGil() = default;
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil() {
        unless_exiting([this] { PyEval_RestoreThread(state_); });
    }

    /// Takes the GIL back after each iteration, to let Ctrl-C through and to call callback(iteration, change) unless it
    /// is None. What those raise ends the fit. The caller keeps the callback alive.
    [[nodiscard]] crowdsage::ProgressCallback progress(nb::handle callback) {
        return [this, callback](const crowdsage::Progress& now) {
            std::exception_ptr raised;
            unless_exiting([&] {
                PyEval_RestoreThread(state_);
                if (PyErr_CheckSignals() == 0 && !callback.is_none()) {
                    Py_XDECREF(PyObject_CallFunction(callback.ptr(), "nd", static_cast<Py_ssize_t>(now.iteration),
                                                     now.change));
                }
                if (PyErr_Occurred() != nullptr) {
                    raised = std::make_exception_ptr(nb::python_error());
                }
                state_ = PyEval_SaveThread();
            });
            if (raised) {
                std::rethrow_exception(raised);
            }
            return true;
        };
    }

private:
    /// Once the interpreter is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack, which
    /// would abort the process. The thread waits for the end instead, as Python 3.14 has it do.
    static void unless_exiting(const auto& call) noexcept {
        try {
            call();
        } catch (...) {
            for (;;) {
                std::this_thread::sleep_for(std::chrono::hours(1));
            }
        }
    }

    PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace binding
