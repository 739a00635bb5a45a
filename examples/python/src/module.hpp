#pragma once

#include <nanobind/nanobind.h>

namespace binding {

void bind_layout(nanobind::module_& module);
void bind_fit(nanobind::module_& module);
void bind_training(nanobind::module_& module);
void bind_campaign_types(nanobind::module_& module);
void bind_campaign(nanobind::module_& module);

}  // namespace binding
