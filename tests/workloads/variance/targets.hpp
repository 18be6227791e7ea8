// Runs a test on each instruction set that this CPU has.
#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>

#include "workloads/variance/kernels.hpp"

template <class Test>
void on_every_target(Test test) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::string name = weir::variance::vector_target();
    CAPTURE(name);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}
