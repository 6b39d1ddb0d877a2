#pragma once

#include "model/matmul/cube_unit.h"
#include "model/matmul/iterate_machine.h"
#include "model/matmul/l1_inputs.h"

namespace kfcheck {

class Engine;

/// A tensor as a service hands it to the engine. Only its start matters to the result.
struct TensorView {
  /// Only the SSBuffer transport lets the engine write to UB.
  enum class Space : uint8_t { Gm, L1, Ub };

  Space space = Space::Gm;
  /// In L1, an offset.
  uint64_t address = 0;
  uint64_t bytes = 0;
};

struct EngineInput {
  std::optional<TensorView> view;
  bool transposed = false;
  std::optional<uint64_t> scalar;
};

enum class Setting : uint8_t { A, B, Bias, Quant, ScaleA, ScaleB, Tiling, OrgShape, Tail, Batch, SelfDefineData };

/// For any role but C.
constexpr Setting settingOf(Role role) {
  using enum Setting;
  return std::array{A, B, A, Bias, Quant, ScaleA, ScaleB}[ordinal(role)];
}

/// All of these stay in force until they are replaced, also across End.
struct EngineSettings {
  std::optional<Tiling> tiling;
  OrgShape org;
  Shape shape;
  EngineInput a;
  EngineInput b;
  EngineInput scaleA;
  EngineInput scaleB;
  /// By role, for an input in TSCM with the SSBuffer transport.
  std::array<std::optional<uint8_t>, kRoleCount> queueFlags;
  std::optional<TensorView> bias;
  QuantMode quantMode = QuantMode::Off;
  uint64_t quantScalar = 0;
  TensorView quantVector;
  std::optional<BatchCounts> batch;
  std::optional<uint64_t> selfDefineData;
  std::optional<uint64_t> userDefInfo;
  /// The vector core being served.
  uint8_t subBlock = 0;
  bool sharedCacheReserved = false;
  /// By setting: the code that last made it.
  std::array<CodeSite, ordinal(Setting::SelfDefineData) + 1> madeAt{};

  /// For A, B and their scales.
  static constexpr EngineInput EngineSettings::*inputOf(Role role) {
    if (isScale(role)) {
      return role == Role::ScaleA ? &EngineSettings::scaleA : &EngineSettings::scaleB;
    }
    return role == Role::A ? &EngineSettings::a : &EngineSettings::b;
  }
};

struct EngineSignals {
  /// Iterate found a tile to compute. The flag is enPartialSum.
  Signal<const Engine&, bool> iterating;
  Signal<const Engine&, TensorView, WriteMode> fetching;
  Signal<const Engine&, TensorView, const BatchOptions&> batching;
  /// The bytes that one tile spans in an operand.
  Signal<const Engine&, Role, TensorView, Range> accessing;
  /// A tile of a run, or a whole batch, is queued on the Fix pipe.
  Signal<const Engine&> resultIssued;
  Signal<const Engine&, Misuse> misused;
  /// The first engine lost its buffers to the second.
  Signal<const Engine&, const Engine&> takenOver;
  /// The work allowance is spent. The machine halts.
  Signal<const Engine&> ranAway;
};

/// What the engines of a cube core have in common.
struct Cube {
  explicit Cube(Core& aic) : core(aic), unit(aic) {}

  Core& core;
  CubeUnit unit;
  EngineSignals signals;
  /// The engine whose run occupies the buffers.
  const Engine* holder = nullptr;
  /// By vector core: its program is over, so a run that it has not ended will get no End.
  std::array<bool, kMaxVectorCores> leftRunOpen{};
  /// Multiply-adds left. It stops a service that would compute for ever.
  int64_t allowance = INT64_MAX;
};

/// What a tile costs of the allowance. The constant stands for the work around the arithmetic.
constexpr int64_t workOf(Tile tile, int64_t depth) { return cappedProduct(tile.height * tile.width, depth + 8) + 8192; }

/// The vendor's MatmulImpl: it computes one core's block of C, a tile at a time.
class Engine {
 public:
  Engine(Cube& cube, const Signature& signature) : cube_(cube), signature_(signature) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  void init(const Tiling& tiling);
  void reserveSharedCache() { settings_.sharedCacheReserved = true; }
  void setSubBlock(uint8_t index) { settings_.subBlock = index; }
  void setOrgShape(OrgShape org);
  void setTail(Shape tail);
  void setTensor(Role role, TensorView view, bool transposed);
  void setQueueFlag(Role role, uint8_t flag) { settings_.queueFlags[ordinal(role)] = flag; }
  void setScalar(Role role, uint64_t bits);
  void setBias(TensorView view);
  void clearBias() { settings_.bias.reset(); }
  void setQuantScalar(uint64_t word);
  void setQuantVector(TensorView view);
  void setHf32(bool enabled, int32_t mode);
  void setBatchCounts(BatchCounts counts) { settings_.batch = counts; }
  void setSelfDefineData(uint64_t value) { settings_.selfDefineData = value; }
  void setUserDefInfo(uint64_t value) { settings_.userDefInfo = value; }
  /// For reports: the code that is running is about to make this setting.
  void noteSite(Setting setting) { settings_.madeAt[ordinal(setting)] = cube_.core.site(); }

  /// Takes the staged inputs into L1 whole, so that their blocks can be released before the run ends.
  void keepStagedInputs();
  /// With the SSBuffer transport: where the engine reads the inputs that come from UB, whatever view it is given.
  [[nodiscard]] const L1Inputs& l1Inputs() const { return l1Inputs_; }
  /// The next Iterate waits until the vector core says that they are there. So does the first after an End.
  void expectInputsInL1() { awaitsInputs_ = true; }
  /// Computes the next tile into the accumulator. False when there is none.
  bool iterate(bool partialSum);
  void getTensorC(TensorView destination, WriteMode mode);
  void iterateBatch(TensorView destination, const BatchOptions& options);
  void end();

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const EngineSettings& settings() const { return settings_; }
  [[nodiscard]] const Cube& cube() const { return cube_; }
  [[nodiscard]] Address resolve(TensorView view) const;

 private:
  /// An operand's matrix: where it starts, in elements from its view, and how it is stored.
  struct Matrix {
    int64_t origin = 0;
    Storage storage;
  };
  struct Product {
    Matrix a, b;
    std::optional<int64_t> biasOrigin;
  };

  EngineInput& input(Role role) { return settings_.*EngineSettings::inputOf(role); }
  [[nodiscard]] TileGrid grid() const;
  [[nodiscard]] bool comesThroughL1(Role role) const;
  /// An operand's type, with the position in which the engine finds it.
  [[nodiscard]] OperandType typeAsStored(Role role) const;
  [[nodiscard]] TensorView whereToRead(Role role, TensorView given) const;
  void awaitInputs();
  Product plainProduct();
  Matrix batchInput(Role role, BatchCounts counts, uint32_t stride, int64_t product);
  [[nodiscard]] Matrix batchOutput(int64_t output) const;
  [[nodiscard]] BatchCounts batchCounts() const;

  bool readyToCompute();
  bool readyForBatch();
  void takeBuffers();
  /// `slice` counts steps of baseK, and matters with isPartialOutput alone.
  void compute(const Product& product, Tile tile, bool accumulate, int64_t slice = 0);
  void write(TensorView destination, Matrix matrix, Tile tile, WriteMode mode);
  Source source(Role role, Matrix matrix, Tile window);
  ScaleSource scaleSource(Role role, OperandPiece piece);
  Range touch(Role role, TensorView view, Matrix matrix, Tile stored);
  std::optional<Quantiser> quantiser(Tile tile);
  bool report(std::optional<Misuse> misuse);

  Cube& cube_;
  Signature signature_;
  EngineSettings settings_;
  IterateMachine machine_;
  std::array<std::vector<std::byte>, kRoleCount> kept_;
  L1Inputs l1Inputs_{};
  bool awaitsInputs_ = true;
};

}  // namespace kfcheck
