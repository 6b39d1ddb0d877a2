// The reference and whole checked scenarios, beside Eigen in the same run.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "harness/reference/multiply_add.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/sim/runner.h"
#include "tests/bench/eigen_product.h"

namespace kfcheck {
namespace {

template <class Product>
void timeProduct(benchmark::State& state, Product product) {
  const int64_t side = state.range(0);
  std::vector<float> a(static_cast<size_t>(side * side));
  std::generate(a.begin(), a.end(),
                [seed = uint64_t{0}]() mutable { return static_cast<float>(scramble(++seed) % 1000) / 999; });
  const std::vector<float> b(a.rbegin(), a.rend());
  std::vector<float> d(a.size());
  while (state.KeepRunning()) {
    product(d.data(), a.data(), b.data(), side);
    benchmark::DoNotOptimize(d.data());
  }
}

void referenceProduct(float* d, const float* a, const float* b, int64_t side) {
  std::fill_n(d, side * side, 0.0F);
  const auto result = MatrixView<float>::rowMajor(d, side, side);
  using Input = MatrixView<const float>;
  multiplyAdd(result, Input::rowMajor(a, side, side), Input::rowMajor(b, side, side), result.readOnly());
}

/// Everything that one schedule takes: planning, test data, the protocol, the engine, the oracle and the comparison.
void timeScenario(benchmark::State& state, const char* base) {
  const Scenario scenario = parseScenario(fmt::format(R"toml(ratio = 1
[[matmul]]
name = "mm"
a = "half"
b = "half"
c = "float"
tiling = {{ M = {0}, N = {0}, Ka = {0}, {1} }}
[calls]
both = "mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c); mm.End()"
)toml",
                                                      state.range(0), base),
                                          "benchmark");
  ModelTarget target;
  Runner runner(target);
  while (state.KeepRunning()) {
    const Outcome outcome = runner.run(runner.prepare(scenario), 1, Schedule{});
    if (!outcome.findings.empty()) {
      throw std::logic_error(outcome.findings.front().message);
    }
  }
}

/// Keeps the least processor time of each benchmark, which is the one that other work disturbed least.
class FastestRuns : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) {
        const double each = run.cpu_accumulated_time / static_cast<double>(run.iterations);
        double& least = seconds.try_emplace(run.run_name.function_name + "/" + run.run_name.args, each).first->second;
        least = std::min(least, each);
      }
    }
  }

  std::map<std::string, double> seconds;
};

struct Goal {
  const char* what;
  const char* numerator;
  const char* denominator;
  double least, most;
};

constexpr std::array kGoals{
    Goal{"reference at 512^3 float, share of Eigen's rate", "eigen/512", "reference/512", 0.7, INFINITY},
    Goal{"checked 1024^3 half scenario, in Eigen products", "scenario/1024", "eigen/1024", 0, 6},
    Goal{"the same with 16 x 16 x 16 tiles", "small-tiles/1024", "eigen/1024", 0, INFINITY},
    Goal{"scenario from 512^3 to 1024^3 (M x N x K grows 8 times)", "scenario/1024", "scenario/512", 0, 8},
    Goal{"scenario from 1024^3 to 2048^3", "scenario/2048", "scenario/1024", 0, 8},
};

/// Returns whether every goal is met.
bool printResults(const std::map<std::string, double>& seconds) {
  for (const auto& [name, time] : seconds) {
    fmt::print("{:<20}{:>12.4f} ms\n", name, time * 1e3);
  }
  bool met = true;
  for (const Goal& goal : kGoals) {
    if (seconds.contains(goal.numerator) && seconds.contains(goal.denominator)) {
      const double ratio = seconds.at(goal.numerator) / seconds.at(goal.denominator);
      const bool within = ratio >= goal.least && ratio <= goal.most;
      fmt::print("{:<58}{:>6.2f}{}\n", goal.what, ratio, within ? "" : "  misses its goal");
      met = met && within;
    }
  }
  return met;
}

}  // namespace
}  // namespace kfcheck

int main(int count, char** given) {
  using namespace kfcheck;
  benchmark::RegisterBenchmark("eigen", timeProduct<decltype(&eigenProduct)>, eigenProduct)->Arg(512)->Arg(1024);
  benchmark::RegisterBenchmark("reference", timeProduct<decltype(&eigenProduct)>, referenceProduct)
      ->Arg(512)
      ->Arg(1024);
  benchmark::RegisterBenchmark("scenario", timeScenario, "baseM = 128, baseN = 256, baseK = 64")
      ->Arg(512)
      ->Arg(1024)
      ->Arg(2048);
  benchmark::RegisterBenchmark("small-tiles", timeScenario, "baseM = 16, baseN = 16, baseK = 16")->Arg(16)->Arg(1024);

  std::vector<std::string> options{given[0], "--benchmark_repetitions=7", "--benchmark_min_time=0.15",
                                   "--benchmark_enable_random_interleaving=true"};
  options.insert(options.end(), given + 1, given + count);
  std::vector<char*> arguments(options.size());
  std::transform(options.begin(), options.end(), arguments.begin(), [](std::string& option) { return option.data(); });
  count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  FastestRuns fastest;
  benchmark::RunSpecifiedBenchmarks(&fastest);
  return printResults(fastest.seconds) ? 0 : 1;
}
