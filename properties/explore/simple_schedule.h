#pragma once

#include "properties/explore/explore.h"

namespace kfcheck {

/// A schedule that gives the finding, as `schedule` does, with as few pre-emptions and evictions as a few hundred runs
/// can find. It lists every move of its run.
FailingSchedule simplifySchedule(Runner& runner, const Case& prepared, uint64_t dataSeed, const Schedule& schedule,
                                 const Finding& finding);

}  // namespace kfcheck
