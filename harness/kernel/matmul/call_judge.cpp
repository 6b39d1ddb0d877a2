#include "harness/kernel/matmul/call_judge.h"

#include <utility>

#include "harness/checks/rules/call_rules.h"
#include "harness/checks/rules/request_rules.h"
#include "model/queue/wire_structs.h"

namespace kfcheck::kernel {

// A core may make its objects many times over, so their count says nothing.
CallJudge::CallJudge(const Scenario& scenario, const Plan& plan, const Intent& intent, CoreId core)
    : limits_{.maxObjects = UINT32_MAX, .eventWindow = wire::kEventWindow},
      book_{scenario, plan, limits_},
      intent_(intent),
      core_(core),
      sequence_(book_, intent),
      variants_(book_),
      tilings_(scenario.objects.size()) {}

void CallJudge::beforeCall(const MatmulObject& object, const Call& call, CallNumber number, bool registers) {
  book_.place = {core_, call.line, number};
  hasClient_ = hasClient_ || object.isClient;
  if (call.op == Op::Init) {
    tilings_[ordinal(call.object)] = {book_.place};
  }
  if (registers && object.isClient) {
    checkVariantOfObject(book_, call.object);
  }
  if (registers) {
    return;
  }
  const ObjectIntent& before = intent_.object(call.object);
  if (object.isClient) {
    checkCall(book_, call, &before);
    sequence_.check(call);
  } else if (object.doubt.empty() && kindOf(call.op) == CallKind::Setter) {
    // Of the rules on single calls, only the one on the operands' types is about the engine.
    RuleBook all{book_.scenario, book_.plan, limits_, {}, book_.place};
    checkCall(all, call, &before);
    for (Finding& finding : all.findings.take()) {
      if (finding.check == Check::C18) {
        book_.findings.add(std::move(finding));
      }
    }
  }
}

void CallJudge::afterCall(const MatmulObject& object, const Call& call, const Effect& effect) {
  if (object.isClient) {
    variants_.check(call, effect);
  }
  const RequestPtr& request = effect.request;
  if (!object.doubt.empty() || !request || !request->asked.tiling || request->fake) {
    return;
  }
  if (call.flag(Param::Pad)) {
    checkPaddedFetch(book_, call, effect);
  }
  checkRequest(book_, *request);
  judgeTiling(*request);
  checkRunShape(book_, *request);
  if (request->isBatch() && request->signature->isBatch()) {
    checkBatchCall(book_, *request);
  }
}

void CallJudge::finish() {
  if (!hasClient_) {
    return;  // A core that calls the engine directly keeps no service waiting.
  }
  sequence_.finish();
  // After a last request no later wait can take its event, and whoever reads its result too early makes a race.
  for (Finding& finding : book_.findings.take()) {
    finding.severity = finding.check == Check::C13 ? Severity::Warning : finding.severity;
    book_.findings.add(std::move(finding));
  }
}

std::vector<Finding> CallJudge::takeFindings() {
  std::vector<Finding> findings = book_.findings.take();
  // A kernel shares out its work among the blocks as it likes, and the engine never asks how.
  std::erase_if(findings, [](const Finding& finding) {
    return finding.check == Check::T3 || finding.check == Check::T4 || finding.subject == "usedCoreNum";
  });
  return findings;
}

void CallJudge::judgeTiling(const Request& request) {
  TilingState& tiling = tilings_[ordinal(request.object)];
  const Transposes transposes{request.asked.a.transposed, request.asked.b.transposed};
  if (tiling.judgedWith != transposes) {
    tiling.judgedWith = transposes;
    const Place now = std::exchange(book_.place, tiling.origin);
    checkTypes(book_, request.object);
    const Tiling& given = *request.asked.tiling;
    checkTiling(book_, request.object, given, transposes);
    // Many kernels register rough shapes and give the true ones with each run, so the padding of the former says
    // nothing.
    const bool isReshaped = request.asked.org != OrgShape::of(given) || request.asked.shape != Shape::of(given);
    for (Finding& finding : book_.findings.take()) {
      if (!isReshaped || finding.isError() || finding.check != Check::T14) {
        book_.findings.add(std::move(finding));
      }
    }
    book_.place = now;
  }
}

}  // namespace kfcheck::kernel
