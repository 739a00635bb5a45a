#include "module.hpp"

#include "support/text/messages.hpp"

NB_MODULE(_core, module) {
    nanobind::set_leak_warnings(false);  // A daemon thread may still hold objects when the interpreter exits.
    // The library's InvalidArgument is a std::invalid_argument, which becomes ValueError as it is.
    nanobind::register_exception_translator([](const std::exception_ptr& raised, void* /*payload*/) {
        try {
            std::rethrow_exception(raised);
        } catch (const support::InputError& error) {
            PyErr_SetString(PyExc_ValueError, error.what());
        }
    });
    binding::bind_fit(module);
    binding::bind_training(module);
    binding::bind_campaign_types(module);
    binding::bind_campaign(module);
}
