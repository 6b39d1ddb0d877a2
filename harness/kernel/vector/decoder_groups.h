// The tables that make up vectorDecoders().
#pragma once

#include "harness/kernel/vector/vector_unit.h"

namespace kfcheck::kernel {

/// On both chips: masks, the registers that scalar code reads back, the square transpose and sorting.
std::vector<Decoder> sharedVectorDecoders();
std::vector<Decoder> scatterDecoders();

// On chip 2201, where operands are in UB.
std::vector<Decoder> elementwiseDecoders();
std::vector<Decoder> conversionDecoders();
std::vector<Decoder> reductionDecoders();
std::vector<Decoder> moveDecoders();

// On chip 3510, where operands are in registers.
std::vector<Decoder> registerDecoders();
std::vector<Decoder> registerTransferDecoders();

}  // namespace kfcheck::kernel
