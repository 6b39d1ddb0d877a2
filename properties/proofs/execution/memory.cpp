#include "properties/proofs/execution/memory.h"

#include <algorithm>
#include <bit>
#include <set>

namespace kfcheck::proof {
namespace {

/// An access through an unknown address becomes a choice among at most this many cells.
constexpr size_t kMaxCandidates = 8192;

unsigned bytesIn(Term term) { return term->width / 8; }

/// The lowest `count` bits of a term are always those of `value`.
struct LowBits {
  unsigned count = 0;
  uint64_t value = 0;

  [[nodiscard]] unsigned zeros() const { return std::min(count, static_cast<unsigned>(std::countr_zero(value))); }
};

LowBits lowBitsOf(Term root) {
  std::unordered_map<Term, LowBits> known;
  for (const Term term : coneOf({&root, 1})) {
    const LowBits first = known[term->args[0]];
    const LowBits second = known[term->args[1]];
    const LowBits third = known[term->args[2]];
    LowBits bits;
    if (term->isConstant()) {
      bits = {term->width, term->value};
    } else if (term->op == TermOp::Add || term->op == TermOp::Sub) {
      bits = {std::min(first.count, second.count), compute(term->op, kWordBits, first.value, second.value)};
    } else if (term->op == TermOp::Mul) {
      bits = {std::min(first.count + second.zeros(), second.count + first.zeros()), first.value * second.value};
    } else if (term->op == TermOp::Select) {
      bits = {LowBits{std::min(second.count, third.count), second.value ^ third.value}.zeros(), second.value};
    } else if (term->op == TermOp::ZeroExtend || term->op == TermOp::SignExtend ||
               (term->op == TermOp::Extract && term->value == 0)) {
      bits = first;
    }
    bits.count = std::min(bits.count, term->width);
    known[term] = {bits.count, bits.value & maskOf(bits.count)};
  }
  return known[root];
}

}  // namespace

SymbolicMemory::SymbolicMemory(Terms& terms, const IrModule& module) : terms_(&terms) {
  for (const Global& global : module.globals) {
    allocate(global.bytes, objects_.size());
    objects_.back()->initial = global.initial ? &*global.initial : nullptr;
  }
}

Term SymbolicMemory::allocate(uint64_t bytes, uint64_t serial) {
  objects_.push_back(std::make_shared<Object>(Object{.bytes = bytes, .serial = serial}));
  return terms_->constant(addressOfObject(objects_.size() - 1));
}

std::optional<size_t> SymbolicMemory::objectNear(uint64_t address) const {
  const size_t index = ((address + addressOfObject(0) / 2) >> kObjectShift) - 1;
  return index < objects_.size() ? std::optional(index) : std::nullopt;
}

std::vector<size_t> SymbolicMemory::objectsOf(Term address) const {
  std::set<size_t> objects;
  std::unordered_set<Term> seen;
  for (std::vector<Term> open{address}; !open.empty();) {
    const Term term = open.back();
    open.pop_back();
    if (!seen.insert(term).second) {
      continue;
    }
    if (const auto object = term->isConstant() ? objectNear(term->value) : std::nullopt) {
      objects.insert(*object);
    } else if (term->op == TermOp::Add || term->op == TermOp::Sub) {
      open.insert(open.end(), {term->args[0], term->args[1]});
    } else if (term->op == TermOp::Select) {
      open.insert(open.end(), {term->args[1], term->args[2]});
    }
  }
  return {objects.begin(), objects.end()};
}

Term SymbolicMemory::outside(Term address, uint64_t bytes) const {
  if (address->isConstant()) {
    const auto object = objectNear(address->value);
    return terms_->truth(!object || bytes > objects_[*object]->bytes ||
                         address->value - addressOfObject(*object) > objects_[*object]->bytes - bytes);
  }
  const std::vector<size_t> objects = objectsOf(address);
  // On a chip this may well be memory, such as the workspace, that the obligation has only an address for.
  if (objects.empty()) {
    throw Untranslatable("an access through an address that is not derived from an object");
  }
  Term outsideAll = terms_->truth(true);
  for (const size_t object : objects) {
    if (bytes <= objects_[object]->bytes) {
      const Term offset = terms_->binary(TermOp::Sub, address, terms_->constant(addressOfObject(object)));
      const Term beyond = terms_->binary(TermOp::ULess, terms_->constant(objects_[object]->bytes - bytes), offset);
      outsideAll = terms_->binary(TermOp::And, outsideAll, beyond);
    }
  }
  return outsideAll;
}

std::vector<Cell> SymbolicMemory::cellsAt(Term address, unsigned bytes) const {
  if (address->isConstant()) {
    if (outside(address, bytes)->is(1)) {
      return {};
    }
    const size_t object = *objectNear(address->value);
    return {{object, address->value - addressOfObject(object), bytes}};
  }
  const LowBits low = lowBitsOf(address);
  const uint64_t stride = uint64_t{1} << std::min(low.count, kObjectShift);
  std::vector<Cell> cells;
  for (const size_t object : objectsOf(address)) {
    for (uint64_t offset = low.value % stride; offset + bytes <= objects_[object]->bytes; offset += stride) {
      cells.push_back({object, offset, bytes});
      if (cells.size() > kMaxCandidates) {
        throw Untranslatable("an access at an unknown place in a large object");
      }
    }
  }
  return cells;
}

Term SymbolicMemory::pointsAt(Term address, Cell cell) const {
  return terms_->binary(TermOp::Equal, address, terms_->constant(addressOfObject(cell.object) + cell.offset));
}

Term SymbolicMemory::load(Term address, unsigned bytes) const {
  Term value = nullptr;
  for (const Cell& cell : cellsAt(address, bytes)) {
    const Term here = address->isConstant() ? nullptr : pointsAt(address, cell);
    if (here == nullptr || !here->is(0)) {
      value = value == nullptr ? read(cell) : terms_->select(here, read(cell), value);
    }
  }
  return value != nullptr ? value : terms_->constant(0, 8 * bytes);
}

void SymbolicMemory::store(Term address, Term value) {
  for (const Cell& cell : cellsAt(address, bytesIn(value))) {
    write(cell, address->isConstant() ? value : terms_->select(pointsAt(address, cell), value, read(cell)));
  }
}

// Piece by piece as the source was written, so that each member stays a term of its own.
void SymbolicMemory::copy(Term destination, Term source, uint64_t bytes) {
  const auto displaced = [&](Term address, uint64_t by) {
    return terms_->binary(TermOp::Add, address, terms_->constant(by));
  };
  std::vector<std::pair<Term, Term>> stores;
  for (uint64_t done = 0; done < bytes; done += bytesIn(stores.back().second)) {
    const auto limit = static_cast<unsigned>(std::min<uint64_t>(bytes - done, sizeof(uint64_t)));
    const Term from = displaced(source, done);
    const std::vector<Cell> cells = cellsAt(from, limit);
    const Term first = cells.empty() ? nullptr : pieceAt(*objects_[cells[0].object], cells[0].offset, limit);
    stores.emplace_back(displaced(destination, done), load(from, first != nullptr ? bytesIn(first) : limit));
  }
  for (const auto& [address, value] : stores) {
    store(address, value);
  }
}

std::string SymbolicMemory::text(Term address) const {
  const auto object = address->isConstant() ? objectNear(address->value) : std::nullopt;
  if (!object || objects_[*object]->initial == nullptr || address->value != addressOfObject(*object)) {
    throw Untranslatable("a name or label that is not one string literal");
  }
  const std::vector<uint8_t>& bytes = *objects_[*object]->initial;
  return {bytes.begin(), std::find(bytes.begin(), bytes.end(), 0)};
}

Term SymbolicMemory::pieceAt(const Object& object, uint64_t offset, unsigned limit) const {
  const auto next = object.written.upper_bound(offset);
  if (next != object.written.begin()) {
    const auto& [start, value] = *std::prev(next);
    if (offset < start + bytesIn(value)) {
      const auto skipped = static_cast<unsigned>(offset - start);
      return terms_->extract(value, 8 * skipped, 8 * std::min(limit, bytesIn(value) - skipped));
    }
  }
  if (next != object.written.end()) {
    limit = static_cast<unsigned>(std::min<uint64_t>(limit, next->first - offset));
  }
  if (object.initial == nullptr) {
    const auto skipped = static_cast<unsigned>(offset % sizeof(uint64_t));
    const std::string name = "undefined." + std::to_string(object.serial) + "." + std::to_string(offset - skipped);
    return terms_->extract(terms_->unknown(name, kWordBits), 8 * skipped, 8 * std::min(limit, 8 - skipped));
  }
  uint64_t value = 0;
  for (unsigned byte = 0; byte < limit && offset + byte < object.initial->size(); ++byte) {
    value |= uint64_t{(*object.initial)[offset + byte]} << 8 * byte;
  }
  return terms_->constant(value, 8 * limit);
}

Term SymbolicMemory::read(Cell cell) const {
  const Object& object = *objects_[cell.object];
  Term value = pieceAt(object, cell.offset, cell.bytes);
  while (bytesIn(value) < cell.bytes) {
    value = terms_->concat(pieceAt(object, cell.offset + bytesIn(value), cell.bytes - bytesIn(value)), value);
  }
  return value;
}

void SymbolicMemory::write(Cell cell, Term value) {
  std::shared_ptr<Object>& object = objects_[cell.object];
  if (object.use_count() > 1) {
    object = std::make_shared<Object>(*object);
  }
  std::map<uint64_t, Term>& written = object->written;
  const uint64_t end = cell.offset + cell.bytes;
  for (const uint64_t cut : {cell.offset, end}) {
    if (const auto next = written.lower_bound(cut); next != written.begin()) {
      auto& [start, old] = *std::prev(next);
      if (start + bytesIn(old) > cut) {
        const auto kept = static_cast<unsigned>(8 * (cut - start));
        written[cut] = terms_->extract(old, kept, old->width - kept);
        old = terms_->extract(old, 0, kept);
      }
    }
  }
  written.erase(written.lower_bound(cell.offset), written.lower_bound(end));
  written[cell.offset] = value;
}

std::vector<Cell> SymbolicMemory::differences(const SymbolicMemory& other) const {
  std::vector<Cell> cells;
  for (size_t index = 0; index < objects_.size(); ++index) {
    if (objects_[index] == other.objects_[index]) {
      continue;
    }
    const std::map<uint64_t, Term>& mine = objects_[index]->written;
    const std::map<uint64_t, Term>& theirs = other.objects_[index]->written;
    std::vector<std::pair<uint64_t, Term>> unshared;
    std::set_symmetric_difference(mine.begin(), mine.end(), theirs.begin(), theirs.end(), std::back_inserter(unshared));
    std::set<uint64_t> cuts;
    for (const auto& [offset, value] : unshared) {
      cuts.insert({offset, offset + bytesIn(value)});
    }
    uint64_t start = 0;
    for (const uint64_t cut : cuts) {
      // A longer stretch is the same on both sides.
      const Cell cell{index, start, static_cast<unsigned>(cut - start)};
      if (cut > start && cut - start <= sizeof(uint64_t) && read(cell) != other.read(cell)) {
        cells.push_back(cell);
      }
      start = cut;
    }
  }
  return cells;
}

void SymbolicMemory::mergeFrom(const SymbolicMemory& other, Term keepOwn) {
  for (const Cell& cell : differences(other)) {
    write(cell, terms_->select(keepOwn, read(cell), other.read(cell)));
  }
}

}  // namespace kfcheck::proof
