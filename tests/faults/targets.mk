# Without CFLAGS: a sanitizer must not see into the shim.
$(OUT)/bin/fault-shim.so: tests/faults/shim.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O1 -shared -fPIC $< -o $@ -ldl

unit-tests conformance: $(OUT)/bin/fault-shim.so

$(OUT)/bin/clock-shim.so: tests/faults/clock.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O1 -shared -fPIC $< -o $@

unit-tests conformance: $(OUT)/bin/clock-shim.so
