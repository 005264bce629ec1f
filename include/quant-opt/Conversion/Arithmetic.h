//===- Arithmetic.h - A released name of a header ---------------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_ARITHMETIC_H
#define QUANT_OPT_CONVERSION_ARITHMETIC_H

#include "quant-opt/Dialect/Arithmetic.h"

#endif // QUANT_OPT_CONVERSION_ARITHMETIC_H
