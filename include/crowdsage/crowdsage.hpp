#pragma once

// Everything but crowdsage/simulation/.

#include <crowdsage/assignment/assign.hpp>
#include <crowdsage/assignment/problem.hpp>
#include <crowdsage/confusion/fading.hpp>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/success.hpp>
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
#include <crowdsage/training/choice.hpp>
#include <crowdsage/training/difficulty.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/inclusion.hpp>
#include <crowdsage/training/progression.hpp>
#include <crowdsage/training/quiz.hpp>
#include <crowdsage/training/session.hpp>
#include <crowdsage/training/wallenius.hpp>
