#pragma once

// What each change does to the state: one apply_change(state, change) for each kind.

#include <crowdsage/campaign/detail/state/apply/items.hpp>
#include <crowdsage/campaign/detail/state/apply/model.hpp>
#include <crowdsage/campaign/detail/state/apply/people.hpp>
#include <crowdsage/campaign/detail/state/apply/setup.hpp>
