// The exact and software element types: `Rational`, `Binary` and `Interval`. Link with libtenon.
#pragma once

#include "tenon/ir/software_types.hpp"
#include "tenon/scalar/interval.hpp"
