// Products as the reference computes them from a kernel's memory, and their comparison with what the kernel got.
#pragma once

#include "harness/kernel/copies/location.h"
#include "harness/kernel/matmul/matmul_object.h"
#include "harness/reference/pieces.h"
#include "harness/reference/reference_matmul.h"

namespace kfcheck::kernel {

/// The bytes of a tensor, read without a trace in the history of accesses.
struct TensorSource {
  Location start;
  int64_t bytes = 0;
  /// The client sends a copy of an input in UB when it is set, so later changes do not count.
  std::shared_ptr<std::vector<std::byte>> copy;

  [[nodiscard]] std::span<const std::byte> read(Datapath& path) const;
};

/// A request, with all that work on a pipe needs to know of it.
struct RecordedRequest {
  RequestPtr request;
  /// By role.
  std::array<std::optional<TensorSource>, kRoleCount> tensors;
  Chip chip{};
  bool mayUseHf32 = false;
};
using RecordedRequestPtr = std::shared_ptr<const RecordedRequest>;

/// The sums of one piece of a request.
class Product {
 public:
  /// `earlier` is the product that a partial sum adds to.
  Product(RecordedRequestPtr request, const Piece& piece, std::shared_ptr<Product> earlier = nullptr)
      : request_(std::move(request)), piece_(piece), earlier_(std::move(earlier)), isPartialSum_(earlier_ != nullptr) {}

  /// From the inputs as they are now, unless that has been done.
  void compute(Datapath& path);
  /// Computes it anew if its inputs have changed since. Returns whether they have.
  bool refresh(Datapath& path);

  /// Nothing if an input lies outside its tensor, or has changed under a partial sum.
  [[nodiscard]] const std::optional<Accumulator>& sums() const { return sums_; }
  [[nodiscard]] Tile tile() const { return piece_.tile; }
  [[nodiscard]] bool hasZeroOperand() const { return hasZeroOperand_; }

 private:
  struct Inputs {
    Dense a, b;
    std::vector<double> bias;

    [[nodiscard]] size_t digest() const;
  };

  [[nodiscard]] std::optional<Inputs> gather(Datapath& path) const;
  [[nodiscard]] bool gather(Datapath& path, Role role, Dense& into) const;
  void multiply(const Inputs& inputs);
  void computeAlone(Datapath& path);

  RecordedRequestPtr request_;
  Piece piece_;
  std::shared_ptr<Product> earlier_;
  bool isPartialSum_;
  bool isComputed_ = false;
  bool hasZeroOperand_ = false;
  size_t digest_ = 0;
  std::optional<Accumulator> sums_;
};

/// What a caller gets at one time: a whole product, a tile, or the products of a batch.
class Result {
 public:
  explicit Result(RecordedRequestPtr request) : request_(std::move(request)) {}

  void add(const Piece& piece, std::shared_ptr<Product> product) { parts_.push_back({piece, std::move(product), {}}); }
  /// A result that differs from the reference is then unchecked, and no error. The first reason is kept.
  void castDoubt(std::string_view reason) { doubt_ = doubt_.empty() ? reason : doubt_; }
  [[nodiscard]] bool isSettled() const { return isSettled_; }
  [[nodiscard]] bool isAtomic() const;

  /// Notes what an atomic write will meet.
  void keepOldValues(Datapath& path);
  /// Counts it in the tally. Returns a finding if it is wrong.
  std::optional<Finding> settle(Datapath& path);

 private:
  struct Part {
    Piece piece;
    std::shared_ptr<Product> product;
    std::vector<double> oldValues;
  };
  struct Comparison {
    /// Why nothing can be said.
    std::string_view obstacle;
    int64_t bounded = 0;
    int64_t wrong = 0;
    std::string firstWrong;
  };

  void compare(Datapath& path, const Part& part, Comparison& comparison) const;
  Comparison compareAll(Datapath& path) const;

  RecordedRequestPtr request_;
  std::vector<Part> parts_;
  std::string doubt_;
  bool isSettled_ = false;
};

}  // namespace kfcheck::kernel
