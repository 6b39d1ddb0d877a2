// A DataCopy into TSCM is a request that the cube core copy from GM. No event answers it: only the order of the ring
// puts it before a later matmul request.
#pragma once

#include "model/client/client_endpoint.h"
#include "model/queue/scm_messages.h"

namespace kfcheck {

void copyToTscm(ClientEndpoint& endpoint, const Tensor& destination, const Tensor& source, const BlockCopy& copy);
void copyToTscm(ClientEndpoint& endpoint, const Tensor& destination, const Tensor& source, const NdToNzCopy& copy);

}  // namespace kfcheck
