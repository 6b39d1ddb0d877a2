#include "fuzz/entry/standalone.h"

KFCHECK_STANDALONE_FUZZER("variant")
