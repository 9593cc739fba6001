/* libFuzzer's entry point, for the target that FUZZ_TARGET names. */
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run(fuzz_target(getenv("FUZZ_TARGET")), (Bytes){(const char *)data, size});
    return 0;
}
