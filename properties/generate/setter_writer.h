#pragma once

#include "properties/generate/program_writer.h"
#include "properties/generate/tilings.h"

namespace kfcheck {

/// What all writers of one scenario share.
struct Draw {
  Choices& choices;
  const Features& features;
  const TransportLimits& limits;
  Scenario& scenario;
};

/// Writes the setters of one core's runs of one object, in an order that both clients accept.
class SetterWriter {
 public:
  SetterWriter(const Draw& draw, ProgramWriter& out, const ObjectDecl& object, const DrawnTiling& tiling)
      : draw_(draw),
        choices_(draw.choices),
        features_(draw.features),
        out_(out),
        types_(object.signature),
        drawn_(tiling),
        needsInit_(!object.firstTiling()) {}

  /// The setters that post at once, and copies into L1.
  void beforeRun();
  /// The settings that travel with the request.
  void forRun(bool oneTile = false);
  /// New inputs for a partial sum.
  void forPartialSum();
  /// The least that a fake request needs.
  void forFake();
  void init();
  /// One setter that posts at once, with no run to follow.
  void lone();
  /// A loop must leave the object as it found it, so whatever its body may undo is set afresh.
  void forgetOperands() { isSet_ = {}; }

  /// A UB tensor, which is made large if the case is to lap the staging ring.
  TensorArgument local(std::string_view stem, ElementType type);
  /// A GM tensor, perhaps at an offset.
  TensorArgument global(std::string_view stem);

  [[nodiscard]] const DrawnTiling& drawn() const { return drawn_; }
  /// Whether a run can be made to have one tile.
  [[nodiscard]] bool canHaveOneTile() const {
    return types_.config.enableSetTail && !types_.config.isPartialOutput && (features_.tails || !types_.isShared());
  }

 private:
  /// A release's service has no handler for it where enableSetDefineData is off.
  [[nodiscard]] bool takesUserDefInfo() const {
    return types_.config.enableSetDefineData || !features_.clientOfRelease;
  }
  void orgShape();
  void copyIntoL1(Role role);
  void input(Role role);
  void scale(Role role);
  void bias();
  void tail(bool oneTile);
  void quantisation();
  TensorArgument operand(Role role);

  const Draw& draw_;
  Choices& choices_;
  const Features& features_;
  ProgramWriter& out_;
  const Signature& types_;
  DrawnTiling drawn_;
  bool needsInit_;
  /// By role: whether the engine holds a value that a run may go on with.
  std::array<bool, kRoleCount> isSet_{};
  /// Whether rows lie so far apart that a run must have only one.
  bool wide_ = false;
};

}  // namespace kfcheck
