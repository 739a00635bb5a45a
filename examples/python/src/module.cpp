#include "module.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <crowdsage/version.hpp>
#include <map>

#include "support/text/cells.hpp"
#include "support/text/messages.hpp"

namespace {

/// The keyword of Python that stands for an option of the programs.
std::string keyword_for(std::string_view option) {
    static const std::map<std::string_view, std::string> renamed{{"fix", "fixed"}, {"split", "separator"}};
    std::string keyword(renamed.contains(option) ? renamed.at(option) : option);
    std::ranges::replace(keyword, '-', '_');
    return keyword;
}

std::string spell_in_python(std::string_view option, std::string_view value) {
    if (option == "explain" || option == "audit") {
        return support::join(option, "()");
    }
    const bool is_flag = option == "logits" || option == "percent" || option == "raw";
    const char* const quote = value.empty() || value.starts_with('"') || support::is_plain_number(value) ? "" : "\"";
    return support::join(keyword_for(option), "=", is_flag ? "True" : "", quote, value, quote);
}

}  // namespace

NB_MODULE(_core, module) {
    nanobind::set_leak_warnings(false);  // A daemon thread may still hold objects when the interpreter exits.
    module.attr("version") = CROWDSAGE_VERSION;
    support::spell_option = spell_in_python;
    // The library's InvalidArgument is a std::invalid_argument, which becomes ValueError as it is.
    nanobind::register_exception_translator([](const std::exception_ptr& raised, void* /*payload*/) {
        try {
            std::rethrow_exception(raised);
        } catch (const support::InputError& error) {
            std::vector<std::string> keywords;
            std::ranges::transform(error.options, std::back_inserter(keywords), keyword_for);
            const nanobind::object type = nanobind::module_::import_("crowdsage._messages").attr("InputError");
            PyErr_SetObject(type.ptr(), type(error.what(), keywords).ptr());
        }
    });
    binding::bind_layout(module);
    binding::bind_fit(module);
    binding::bind_training(module);
    binding::bind_campaign_types(module);
    binding::bind_campaign(module);
}
