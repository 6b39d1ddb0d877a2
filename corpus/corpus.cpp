#include "corpus/corpus.h"

#include "harness/scenario/text/scenario_parser.h"

namespace kfcheck {

std::vector<Scenario> corpusScenarios() {
  std::vector<Scenario> scenarios;
  for (const EmbeddedFile& file : corpusFiles()) {
    scenarios.push_back(parseScenario(file.text, std::string(file.path)));
  }
  return scenarios;
}

std::vector<Scenario> corpusMovedToSsbuf() {
  std::vector<Scenario> scenarios = corpusScenarios();
  for (Scenario& scenario : scenarios) {
    scenario.launch.transport = TransportKind::Ssbuf;
    scenario.defines.clear();
  }
  std::erase_if(scenarios, [](const Scenario& scenario) {
    const bool isPlain = scenario.file.starts_with("corpus/calls/") || scenario.file.starts_with("corpus/features/");
    return !isPlain || scenario.expect != "pass" || !scenario.launch.usesSsbuf() ||
           scenario.launch.chip != Chip::Ascend3510;
  });
  return scenarios;
}

}  // namespace kfcheck
