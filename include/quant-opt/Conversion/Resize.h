//===- Resize.h - A released name of a header -------------------*- C++ -*-===//

#ifndef QUANT_OPT_CONVERSION_RESIZE_H
#define QUANT_OPT_CONVERSION_RESIZE_H

#include "quant-opt/Conversion/Layers.h"
#include "quant-opt/Dialect/Resize.h"

#endif // QUANT_OPT_CONVERSION_RESIZE_H
