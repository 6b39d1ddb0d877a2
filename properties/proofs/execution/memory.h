// The objects of a running obligation: its globals, then its stack.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>

#include "properties/proofs/ir/module.h"

namespace kfcheck::proof {

/// The code does something that has no translation. The obligation is then undecided.
class Untranslatable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Up to eight bytes of one object.
struct Cell {
  size_t object = 0;
  uint64_t offset = 0;
  unsigned bytes = 0;

  bool operator<(const Cell& other) const {
    return std::tie(object, offset, bytes) < std::tie(other.object, other.offset, other.bytes);
  }
};

/// Cheap to copy: copies share the objects that neither has written since.
class SymbolicMemory {
 public:
  SymbolicMemory(Terms& terms, const IrModule& module);

  /// Returns the address. `serial` keeps the undefined contents of different objects apart.
  Term allocate(uint64_t bytes, uint64_t serial);
  [[nodiscard]] size_t objectCount() const { return objects_.size(); }
  void releaseFrom(size_t object) { objects_.resize(object); }

  /// The condition under which these bytes are not all in the object that the address was derived from.
  [[nodiscard]] Term outside(Term address, uint64_t bytes) const;
  /// Outside an object, loads give some value and stores do nothing.
  [[nodiscard]] Term load(Term address, unsigned bytes) const;
  void store(Term address, Term value);
  void copy(Term destination, Term source, uint64_t bytes);
  [[nodiscard]] std::string text(Term address) const;

  [[nodiscard]] Term read(Cell cell) const;
  void write(Cell cell, Term value);
  /// Both memories have the same objects.
  [[nodiscard]] std::vector<Cell> differences(const SymbolicMemory& other) const;
  void mergeFrom(const SymbolicMemory& other, Term keepOwn);

 private:
  struct Object {
    uint64_t bytes = 0;
    uint64_t serial = 0;
    const std::vector<uint8_t>* initial = nullptr;
    /// By offset. They do not overlap.
    std::map<uint64_t, Term> written;
  };

  [[nodiscard]] std::optional<size_t> objectNear(uint64_t address) const;
  [[nodiscard]] std::vector<size_t> objectsOf(Term address) const;
  [[nodiscard]] std::vector<Cell> cellsAt(Term address, unsigned bytes) const;
  [[nodiscard]] Term pointsAt(Term address, Cell cell) const;
  /// The bytes from `offset` on that one store wrote or that none did, `limit` at most.
  [[nodiscard]] Term pieceAt(const Object& object, uint64_t offset, unsigned limit) const;

  Terms* terms_;
  std::vector<std::shared_ptr<Object>> objects_;
};

}  // namespace kfcheck::proof
