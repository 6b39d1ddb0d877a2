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

}  // namespace kfcheck
