#pragma once

// Everything but crowdsage/simulation/.

#include <crowdsage/confusion/fading.hpp>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/error.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/parallel.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/evaluation/accuracy.hpp>
#include <crowdsage/evaluation/confidence.hpp>
#include <crowdsage/evaluation/significance.hpp>
#include <crowdsage/evaluation/truth.hpp>
