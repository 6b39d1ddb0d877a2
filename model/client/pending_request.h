#pragma once

#include <bitset>

#include "model/client/client_endpoint.h"
#include "model/client/ub_inputs.h"
#include "model/matmul/settings.h"

namespace kfcheck {

/// The message that an object's setters fill in, and that its next iterate call sends.
///
/// A post clears the flag word and the mark. Every other field keeps its value and rides along in later posts.
class PendingRequest {
 public:
  /// `garbage` is what the shipped client's uninitialised fields hold.
  PendingRequest(ClientEndpoint& endpoint, InstanceId instance, const Signature& signature, uint64_t garbage);

  void setTensor(Role role, const Tensor& tensor, bool transposed);
  /// Copies a UB tensor to the caller's own place in GM, so nothing is staged.
  void setTensorWithCopy(Role role, const Tensor& gm, const Tensor& ub, bool transposed);
  void setScale(Role role, const Tensor& tensor, bool transposed);
  void setScalar(Role role, uint64_t bits);
  void setBias(const Tensor& tensor);
  void disableBias();
  void setTail(Shape tail);
  void setQuantScalar(uint64_t word);
  void setQuantVector(const Tensor& tensor);
  void setSelfDefineData(uint64_t value);

  // These post at once, but in the SSBuffer the org shape goes with the runs that follow.
  void postInit(const Tiling& tiling);
  void postOrgShape(OrgShape org);
  void postHf32(Hf32 hf32);
  void postUserDefInfo(uint64_t value);
  void postEnd();
  void postPayload(Function function, Payload payload, uint64_t seed);

  void set(Field field, uint64_t value) { endpoint_.write(message_, field, value); }
  void setFlag(Field field, bool on) { set(field, on ? 1 : 0); }
  /// Whether a setter has begun a new run.
  [[nodiscard]] bool startsRun() const { return message_.get(Field::FirstIter) != 0; }
  [[nodiscard]] bool isFake() const { return message_.get(Field::Fake) != 0; }
  /// Has the result written to the staging ring. post() returns the place.
  void stageResult(const Tensor& tensor) { stage(Role::C, tensor); }
  Address post(Function function);
  UbInputs& ubInputs() { return ubInputs_; }
  /// With A and B both shared, aiv1 makes every call and posts nothing.
  [[nodiscard]] bool followsSibling() const;

 private:
  /// Bytes that wait for their place in the staging ring. A result has a size and no bytes yet.
  struct Unstaged {
    Role role;
    uint64_t size;
    std::vector<std::byte> bytes;
  };

  void describe(Role role, const Tensor& sized, bool transposed);
  void place(Role role, const Tensor& tensor, bool transposed);
  void stage(Role role, const Tensor& tensor);
  void stageAll();
  void noteSetter();
  void resendAnOperand();
  void resetHeader();
  void clearFlags();
  void addLastingSettings();
  void send(Message& message, Function function);
  void stageTiling(const Tiling& tiling, Message& message);
  void mailTiling(const Tiling& tiling);
  template <class Fill>
  void postSetting(Function function, Fill fill);
  [[nodiscard]] uint64_t sizeField(const Tensor& tensor) const;
  [[nodiscard]] bool holdsSettings() const;

  ClientEndpoint& endpoint_;
  InstanceId instance_;
  Signature signature_;
  Message message_;
  std::vector<Unstaged> unstaged_;
  /// The flags with which each input was last sent, if it was a tensor outside UB.
  std::array<std::optional<bool>, 2> resendable_;
  // These are for the SSBuffer transport.
  UbInputs ubInputs_{endpoint_, instance_, signature_};
  std::optional<OrgShape> orgShape_;
  std::optional<uint64_t> selfDefineData_;
  /// By kScaleRoles.
  std::bitset<kScaleRoles.size()> transposedScales_;
};

}  // namespace kfcheck
