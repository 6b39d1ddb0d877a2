// What a caller asked for, in the caller's terms: tensors and offsets, never messages or addresses.
#pragma once

#include <memory>

#include "harness/scenario/interpreter.h"

namespace kfcheck {

struct AskedInput {
  std::optional<TensorRef> tensor;
  bool transposed = false;
  std::optional<double> scalar;

  [[nodiscard]] bool isSet() const { return tensor || scalar; }
};

/// The settings of one object, as one core made them.
struct Asked {
  std::optional<Tiling> tiling;
  OrgShape org;
  Shape shape;
  AskedInput a;
  AskedInput b;
  AskedInput scaleA;
  AskedInput scaleB;
  std::optional<TensorRef> bias;
  QuantMode quantMode = QuantMode::Off;
  uint64_t quantScalar = 0;
  TensorRef quantVector;
  std::optional<uint64_t> selfDefineData;
  std::optional<TensorRef> localWorkspace;

  /// For A, B and their scales.
  static constexpr AskedInput Asked::*inputOf(Role role) {
    if (isScale(role)) {
      return role == Role::ScaleA ? &Asked::scaleA : &Asked::scaleB;
    }
    return role == Role::A ? &Asked::a : &Asked::b;
  }
  [[nodiscard]] const AskedInput& input(Role role) const { return this->*inputOf(role); }
  /// The tensor that an input role reads, if any.
  [[nodiscard]] std::optional<TensorRef> tensor(Role role) const {
    if (role == Role::Quant) {
      return quantMode == QuantMode::Vector ? std::optional(quantVector) : std::nullopt;
    }
    return role == Role::Bias ? bias : input(role).tensor;
  }
  [[nodiscard]] bool hasTiles() const {
    return tiling && shape.m > 0 && shape.n > 0 && tiling->baseM > 0 && tiling->baseN > 0;
  }
  /// Whether these settings describe a product at all.
  [[nodiscard]] bool isComplete() const {
    return hasTiles() && shape.positive() && org.positive() && a.isSet() && b.isSet();
  }
};

constexpr std::array kInputRoles{Role::A, Role::B, Role::Bias, Role::Quant, Role::ScaleA, Role::ScaleB};

/// The position of a call among those that its core makes.
enum class CallNumber : int64_t {};

struct Request {
  /// How the cube core is meant to answer.
  enum class Answer : uint8_t { Never, AtEnd, AfterEachResult };

  Function function = Function::IterateAll;
  CallNumber number{};
  int line = 0;
  InstanceId object{};
  const Signature* signature = nullptr;
  Asked asked;
  /// With the SSBuffer transport, the rows of an input in UB begin at whole 32-byte blocks.
  bool padsInputsInUb = false;

  /// The tiles of the run, in order.
  std::shared_ptr<const std::vector<Tile>> tiles;
  /// For the requests of a synchronous run: the tile concerned, or none if the caller has lost count.
  std::optional<size_t> tile;
  bool partialSum = false;
  bool fake = false;
  /// It computes nothing, and is answered when aiv0's request of the same turn is done. It counts as fake.
  bool followsSibling = false;
  /// If both cores ask for one product and only aiv0 posts: how many such calls its core has made before.
  std::optional<size_t> jointRun;
  /// A GetTensorC of a run in which the cube core keeps one tile ready, with no Iterate to ask for it.
  bool bringsOwnTile = false;
  std::optional<TensorRef> output;
  WriteMode write;
  /// ND_ALIGN rows get their padding on the way into UB.
  bool padsRows = false;
  BatchCounts counts;
  BatchOptions batch;

  /// The parts that can be fetched one by one: tiles of an asynchronous run, or loops of IterateNBatch.
  int64_t results = 1;
  Answer answer = Answer::Never;
  /// Whether the caller goes on before the request is served.
  bool asynchronous = false;

  [[nodiscard]] bool isBatch() const {
    return function == Function::IterateBatch || function == Function::IterateNBatch;
  }
  [[nodiscard]] bool isStoredTransposed(Role role) const {
    return signature->operand(role).isStoredTransposed(asked.input(role).transposed);
  }
  [[nodiscard]] bool computes() const { return function != Function::GetTensorC || bringsOwnTile; }
  [[nodiscard]] bool startsRun() const { return function != Function::GetTensorC && tile.value_or(0) == 0; }
  [[nodiscard]] bool isSyncIterate() const { return function == Function::Iterate && answer == Answer::Never; }
};

using RequestPtr = std::shared_ptr<const Request>;

}  // namespace kfcheck
