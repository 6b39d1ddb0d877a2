#include "properties/proofs/worker.h"

#include "harness/support/input_error.h"

namespace kfcheck::proof {

const std::optional<Worker::Outcome>& Worker::poll() {
  if (!outcome_ && child_.hasEnded()) {
    try {
      outcome_ = {Outcome::Kind::Returned, child_.result()};
    } catch (const InputError& error) {
      outcome_ = {Outcome::Kind::BadInput, error.what()};
    } catch (const std::runtime_error& error) {
      outcome_ = {Outcome::Kind::Failed, error.what()};
    }
  }
  return outcome_;
}

}  // namespace kfcheck::proof
