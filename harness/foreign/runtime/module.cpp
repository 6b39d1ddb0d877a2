#include "harness/foreign/runtime/module.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <memory>
#include <span>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

[[noreturn]] void failToLoad(const std::string& reason) {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  const size_t at = reason.find(kUndefined);
  if (at == std::string::npos) {
    throw InputError("cannot load compiled code from the cache: " + reason +
                     ". Set XDG_CACHE_HOME to a folder from which programs may run");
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

struct LoadedImage {
  Range image;
  const Module* module;
};

/// By their starts. One file that is loaded twice has two entries.
std::vector<LoadedImage>& loadedImages() {
  static auto* images = new std::vector<LoadedImage>;  // Static targets may be destroyed after it would be.
  return *images;
}

std::vector<LoadedImage>::iterator firstImageAfter(Address address) {
  return std::upper_bound(loadedImages().begin(), loadedImages().end(), address,
                          [](Address wanted, const LoadedImage& each) { return wanted < each.image.begin; });
}

size_t idOfStatic(std::string_view record) {
  static std::map<std::string, size_t> ids;
  return ids.try_emplace(std::string(record), ids.size()).first->second;
}

template <class Number>
Number leadingNumber(std::string_view text) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

Module::Module(const std::filesystem::path& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  describe_ = handle_ != nullptr ? dlsym(handle_, "kfcheck_describe") : nullptr;
  if (describe_ == nullptr) {
    failToLoad(dlerror());
  }
  image_ = imageOf(describe_);
  readMap();
  loadedImages().insert(firstImageAfter(image_.begin), {image_, this});
}

Module::~Module() {
  std::erase_if(loadedImages(), [&](const LoadedImage& each) { return each.module == this; });
  dlclose(handle_);
}

void Module::readMap() {
  auto* nextGuard = static_cast<uint32_t*>(dlsym(handle_, "kfcheck_guards"));
  const auto* nextVariable = static_cast<const uint64_t*>(dlsym(handle_, "kfcheck_variables"));
  Site site;
  for (std::string_view rest = static_cast<const char*>(dlsym(handle_, "kfcheck_map")); !rest.empty();) {
    const std::string_view record = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(record.size() + 1);
    const std::string_view value = record.substr(record.find(' ') + 1);
    if (record.starts_with("line")) {
      site.id = CodeSite{reinterpret_cast<uint64_t>(record.data())};
      site.line = leadingNumber<int>(value);
      sites_.push_back(site);
    } else if (record.starts_with("block")) {
      site.guard = nextGuard++;
    } else if (record.starts_with("function")) {
      site.function = value;
    } else if (record.starts_with("file")) {
      site.file = value;
    } else {
      statics_.push_back({{{*nextVariable++}, leadingNumber<uint64_t>(value)}, idOfStatic(value)});
    }
  }
}

void* Module::symbol(const std::string& name) const { return dlsym(handle_, name.c_str()); }

const Module::Site* Module::find(CodeSite site) const {
  if (!image_.contains(Address{static_cast<uint64_t>(site)})) {
    return nullptr;
  }
  const auto found =
      std::lower_bound(sites_.begin(), sites_.end(), site, [](const Site& each, CodeSite id) { return each.id < id; });
  return found != sites_.end() && found->id == site ? &*found : nullptr;
}

const Module::Static* Module::staticHolding(Range range) const {
  const auto found =
      std::find_if(statics_.begin(), statics_.end(), [&](const Static& each) { return each.range.contains(range); });
  return found != statics_.end() ? &*found : nullptr;
}

const Module* Module::holding(Range range) {
  // Most questions are about a core's stack, which is mapped after the modules and so lies below them all.
  if (loadedImages().empty() || range.begin < loadedImages().front().image.begin) {
    return nullptr;
  }
  const LoadedImage& candidate = *(firstImageAfter(range.begin) - 1);
  return candidate.image.contains(range) ? candidate.module : nullptr;
}

}  // namespace kfcheck
