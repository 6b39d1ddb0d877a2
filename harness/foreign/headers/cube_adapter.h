#pragma once

#include <map>

#include "harness/cube/cube_headers.h"
#include "harness/foreign/headers/cube_sources.h"
#include "harness/foreign/source_target.h"

namespace kfcheck {

/// kernel_struct_mm.h and mem.h, compiled unmodified when a cube program first needs them. Either may be absent.
class CubeAdapter : public CubeHeaders {
 public:
  CubeAdapter(std::optional<HeaderFile> structs, std::optional<HeaderFile> buffers,
              Severity ofAbsentStruct = Severity::Error);
  ~CubeAdapter() override;
  CubeAdapter(const CubeAdapter&) = delete;
  CubeAdapter& operator=(const CubeAdapter&) = delete;

  void prepare(Chip chip) override;

  FieldValues build(Chip chip, CubeStruct kind, const FieldValues& asked, uint32_t written,
                    std::vector<Finding>& findings) override;
  Place place(Chip chip, Place asked, DataType type, std::vector<Finding>& findings) override;

  /// Those that have been compiled.
  [[nodiscard]] std::vector<SourceFile> testedFiles() const;

 private:
  struct Entry {
    void* library = nullptr;
    void* function = nullptr;
    /// Why there is no function.
    std::optional<Finding> broken;
  };
  /// By BufferBuild, and then the structs.
  using Entries = std::array<Entry, kBufferBuilds.size() + 1>;

  [[nodiscard]] Entry load(const CompileCache::Result& compiled, bool structs, Chip chip) const;

  std::optional<HeaderFile> structs_;
  std::optional<HeaderFile> buffers_;
  Severity ofAbsentStruct_;
  std::optional<LooseHeaders> loose_;
  std::map<Chip, Entries> chips_;
  /// What is wrong with a struct whatever a program asks of it.
  std::map<std::pair<Chip, CubeStruct>, std::optional<Finding>> structFaults_;
};

}  // namespace kfcheck
