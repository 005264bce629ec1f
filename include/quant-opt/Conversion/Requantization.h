//===- Requantization.h - A released name of a header -----------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_REQUANTIZATION_H
#define QUANT_OPT_CONVERSION_REQUANTIZATION_H

#include "quant-opt/Dialect/Requantization.h"

#endif // QUANT_OPT_CONVERSION_REQUANTIZATION_H
