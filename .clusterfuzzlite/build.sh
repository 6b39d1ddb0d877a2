#!/bin/bash
# The build contract of OSS-Fuzz and ClusterFuzzLite. CMake takes $CXX and $CXXFLAGS from the environment.
# The fuzzers test the model, or the headers that KFCHECK_HEADERS names, less the findings of KFCHECK_BASELINE.
set -euo pipefail
shopt -s nullglob globstar
[[ -d fuzz/entry ]] || cd "$SRC/kfcheck"
build=${WORK:-$(mktemp -d)}/kfcheck

# Headers are rewritten with the distribution's LLVM, which has static libraries, and was built for libstdc++.
llvm_config=/usr/bin/llvm-config
# A build type without flags of its own leaves the optimisation level to $CXXFLAGS.
CXXFLAGS="${CXXFLAGS:-} -stdlib=libstdc++" cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DKFCHECK_STATIC=ON \
  -DKFCHECK_LLVM_CONFIG="$llvm_config" -DKFCHECK_FUZZING_ENGINE="$LIB_FUZZING_ENGINE"
cmake --build "$build" --target fuzzers

for program in "$build"/fuzzers/*_fuzzer; do
  target=${program##*/}
  name=${target%_fuzzer}
  cp "$program" "$OUT/"

  rm -f "$OUT/${target}_seed_corpus.zip"
  case $name in
    scenario_reader) seeds=(corpus/**/*.toml) ;;
    *) seeds=(corpus/seeds/"$name"/*) ;;
  esac
  ((${#seeds[@]} == 0)) || zip -q "$OUT/${target}_seed_corpus.zip" "${seeds[@]}"

  # The input that gives a finding is minimised before the fuzzer stops, which takes longer than a case.
  printf '[libfuzzer]\nmax_len = 4096\ntimeout = 120\n' >"$OUT/$target.options"
  if [[ -e fuzz/dictionaries/$name.dict ]]; then
    cp "fuzz/dictionaries/$name.dict" "$OUT/$target.dict"
    echo "dict = $target.dict" >>"$OUT/$target.options"
  fi
done

[[ -z ${KFCHECK_HEADERS:-} ]] || PATH=$("$llvm_config" --bindir):$PATH \
  scripts/bundle-headers.sh "$OUT" "$KFCHECK_HEADERS" "${KFCHECK_BASELINE:-}"
