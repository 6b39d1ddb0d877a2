#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/location.h"
#include "harness/kernel/cube/cube_groups.h"
#include "model/cube/instructions.h"

namespace kfcheck::kernel {
namespace {

struct ImageRegisters : UnitState {
  std::optional<uint64_t> left;
  std::optional<uint64_t> right;
  uint64_t padValue = 0;
  uint64_t boundary = 0;
  /// It starts at one repeat.
  uint64_t repeat = uint64_t{1} << 16;
};

/// Chip 3510 also takes the window and the filter packed in two words.
Load3dV2Params windowOf(const Issuer& core, const Instruction& call) {
  if (core.chip() == Chip::Ascend3510 && call.arguments.size() == 4) {
    const auto window = [&](int index) { return bitField(call.word(2), 16 * index, 16); };
    const auto filter = [&](int lowest, int bits) { return bitField(call.word(3), lowest, bits); };
    return {.filter = {filter(0, 6), filter(6, 6), filter(12, 8), filter(20, 8), filter(28, 8), filter(36, 8)},
            .options = {.channelSize = filter(48, 16),
                        .enTranspose = filter(46, 1),
                        .filterSizeW = filter(44, 1),
                        .filterSizeH = filter(45, 1),
                        .fMatrixCtrl = filter(47, 1)},
            .kExtension = window(0),
            .mExtension = window(1),
            .kStartPt = window(2),
            .mStartPt = window(3)};
  }
  call.requireCount(17);
  return {.filter = {call.field(6, 8), call.field(7, 8), call.field(8, 8), call.field(9, 8), call.field(10, 8),
                     call.field(11, 8)},
          .options = {.channelSize = call.field(16, 16),
                      .enTranspose = call.field(14, 1),
                      .filterSizeW = call.field(12, 1),
                      .filterSizeH = call.field(13, 1),
                      .fMatrixCtrl = call.field(15, 1)},
          .kExtension = call.field(2, 16),
          .mExtension = call.field(3, 16),
          .kStartPt = call.field(4, 16),
          .mStartPt = call.field(5, 16)};
}

Decoder windowLoad(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    const ImageRegisters& registers = core.unit<ImageRegisters>();
    Load3dV2Params params = windowOf(core, call);
    const std::optional<uint64_t> image = params.options.fMatrixCtrl != 0 ? registers.right : registers.left;
    if (image) {
      params.image = {bitField(*image, 16, 16), bitField(*image, 0, 16), bitField(*image, 32, 8),
                      bitField(*image, 40, 8),  bitField(*image, 48, 8), bitField(*image, 56, 8)};
    }
    params.padValue = bitField(registers.padValue, 0, 32);
    const RepeatParams repeat{bitField(registers.repeat, 0, 16), bitField(registers.repeat, 16, 8),
                              bitField(registers.repeat, 24, 1), bitField(registers.repeat, 32, 16)};
    const DataType type = call.name.ends_with("_s4") ? DataType::Int4 : call.type(0);
    issueMove(core, Location::of(call, 0, space, type), Location::of(call, 1, Space::L1, type),
              [params, repeat, known = image.has_value(), boundary = bitField(registers.boundary, 0, 32)](
                  CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                setLoadDataRepeat(state, repeat);
                setLoadDataBoundary(state, boundary);
                loadData(state, to, from, params, {.featureMap = known});
              });
  });
}

}  // namespace

std::vector<Decoder> img2colDecoders() {
  return {registerDecoder("set_fmatrix", &ImageRegisters::left),
          registerDecoder("set_fmatrix_b", &ImageRegisters::right),
          registerDecoder("set_padding", &ImageRegisters::padValue),
          registerDecoder("set_l1_3d_size", &ImageRegisters::boundary),
          registerDecoder("set_l3d_rpt", &ImageRegisters::repeat),
          windowLoad("img2colv2_cbuf_to_ca", Space::L0a),
          windowLoad("img2colv2_cbuf_to_ca_s4", Space::L0a),
          windowLoad("img2colv2_cbuf_to_cb", Space::L0b)};
}

}  // namespace kfcheck::kernel
