#include "harness/foreign/module.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <map>

#include "harness/foreign/instrumentation.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

[[noreturn]] void failToLoad(const std::string& reason) {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  const size_t at = reason.find(kUndefined);
  if (at == std::string::npos) {
    throw InputError("cannot load the compiled headers: " + reason);
  }
  const std::string symbol = reason.substr(at + kUndefined.size());
  const std::unique_ptr<char, void (*)(void*)> readable(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                        std::free);
  throw InputError("the headers use " + (readable ? readable.get() : symbol) + ", which they do not define");
}

Range imageOf(const void* symbol) {
  Dl_info info{};
  dladdr(symbol, &info);
  const auto* base = static_cast<const char*>(info.dli_fbase);
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(base);
  Range image{{reinterpret_cast<uint64_t>(base)}, 0};
  for (const ElfW(Phdr) & segment :
       std::span(reinterpret_cast<const ElfW(Phdr)*>(base + header->e_phoff), header->e_phnum)) {
    image.bytes = std::max<uint64_t>(image.bytes, segment.p_type == PT_LOAD ? segment.p_vaddr + segment.p_memsz : 0);
  }
  return image;
}

/// A module is one compilation unit.
std::optional<Dwarf_Die> unitOf(Dwarf* dwarf) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  if (dwarf == nullptr || dwarf_get_units(dwarf, nullptr, &unit, nullptr, nullptr, &root, nullptr) != 0) {
    return std::nullopt;
  }
  return root;
}

std::string functionAt(Dwarf_Die& unit, Dwarf_Addr address) {
  std::pair<Dwarf_Addr, std::string> search{address, ""};
  const auto visit = [](Dwarf_Die* function, void* context) -> int {
    auto& [wanted, found] = *static_cast<decltype(search)*>(context);
    if (dwarf_haspc(function, wanted) <= 0 || dwarf_diename(function) == nullptr) {
      return DWARF_CB_OK;
    }
    found = dwarf_diename(function);
    return DWARF_CB_ABORT;
  };
  dwarf_getfuncs(&unit, visit, &search, 0);
  return search.second.substr(0, search.second.find('<'));
}

}  // namespace

Module::Module(const std::filesystem::path& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr || (describe_ = dlsym(handle_, "kfcheck_describe")) == nullptr) {
    failToLoad(dlerror());
  }
  image_ = imageOf(describe_);
  const BlockTable table = blockTableIn(image_);
  guards_ = table.guards;
  blocks_ = table.blocks;
  // Opened now, since the cache may be emptied while a campaign runs.
  descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

Module::~Module() {
  dwarf_end(dwarf_);
  close(descriptor_);
  dlclose(handle_);
}

Dwarf* Module::debugInformation() {
  if (dwarf_ == nullptr) {
    dwarf_ = dwarf_begin(descriptor_, DWARF_C_READ);
  }
  return dwarf_;
}

const SourceLocation& Module::locate(CodeSite site) {
  const auto [entry, isNew] = located_.try_emplace(site);
  std::optional<Dwarf_Die> unit = isNew ? unitOf(debugInformation()) : std::nullopt;
  const Dwarf_Addr address = Address{static_cast<uint64_t>(site)} - image_.begin;
  // Code that the compiler adds has line 0. It belongs to the statement before it.
  for (Dwarf_Addr at = address; unit && entry->second.line == 0 && address - at < 256; --at) {
    if (Dwarf_Line* row = dwarf_getsrc_die(&*unit, at)) {
      dwarf_lineno(row, &entry->second.line);
      entry->second.file = dwarf_linesrc(row, nullptr, nullptr);
    }
  }
  if (unit) {
    entry->second.function = functionAt(*unit, address);
  }
  return entry->second;
}

void Module::forEachLine(const std::function<void(const char*, int, bool)>& visit) {
  std::map<Dwarf_Addr, bool> executedFrom;
  for (size_t i = 0; i < guards_.size(); ++i) {
    executedFrom[blocks_[2 * i] - image_.begin.value] = guards_[i] != 0;
  }
  std::optional<Dwarf_Die> unit = unitOf(debugInformation());
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  if (!unit || dwarf_getsrclines(&*unit, &rows, &count) != 0) {
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Line* row = dwarf_onesrcline(rows, i);
    Dwarf_Addr address = 0;
    int line = 0;
    bool pastTheEnd = false;
    dwarf_lineaddr(row, &address);
    dwarf_lineno(row, &line);
    dwarf_lineendsequence(row, &pastTheEnd);
    const auto next = executedFrom.upper_bound(address);
    if (line != 0 && !pastTheEnd && next != executedFrom.begin()) {
      visit(dwarf_linesrc(row, nullptr, nullptr), line, std::prev(next)->second);
    }
  }
}

}  // namespace kfcheck
