// What the vendor's build learns from the text of an operator's sources.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace kfcheck::kernel {

/// Those that KERNEL_TASK_TYPE gives for this tiling key, or else those of KERNEL_TASK_TYPE_DEFAULT.
std::set<std::string> taskTypesIn(std::string_view source, uint64_t tilingKey);

/// The structs that a header of the host code defines with BEGIN_TILING_DATA_DEF, in plain C++ and laid out as the host
/// serialises them. Any other header is just included. Throws InputError.
std::string tilingDefinitionsIn(const std::filesystem::path& header);

/// Tells the compiler where the next line comes from.
std::string lineDirective(const std::string& file, int line);

}  // namespace kfcheck::kernel
