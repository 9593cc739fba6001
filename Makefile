# `make` builds the programs into build/bin. `make help` lists the other targets.
VERSION := 0.2.0

# FLAVOUR=sanitize builds with ASan and UBSan, into build/sanitize.
FLAVOUR ?= release
ifeq ($(FLAVOUR),sanitize)
  OUT := build/sanitize
  CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
  STATIC := no
else
  OUT := build
  CFLAGS ?= -O2 -g -fstack-protector-strong -D_FORTIFY_SOURCE=2
endif

# The loader looks for each symbol in this order, and libcrypto asks for the most, from itself.
COMMON_PACKAGES := libcrypto libgit2 libssh2 sqlite3 yaml-0.1 jansson libpcre2-8 zlib
ALL_PACKAGES := $(COMMON_PACKAGES) libcurl libmicrohttpd libcrypt
pkg = $(shell pkg-config $1 $2 2>/dev/null)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DCUSTODY_VERSION='"$(VERSION)"' -Ilib -I. -I$(OUT)/gen \
  $(call pkg,--cflags,$(ALL_PACKAGES))
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed $(filter %.o %.a,$^) -o $@
SHARED_FLAGS = $(call pkg,--libs,$(ALL_PACKAGES)) -lm

# Loading twenty shared libraries takes longer than judging a small push, so the two programs that start often
# carry their own copies. STATIC=no is for those who want a library's update to reach them without a rebuild.
# A build remembers the choice, so that a later `make install` keeps to it.
STATIC ?= $(or $(file <$(OUT)/gen/static),yes)
divert = -Wl,--wrap=$1,--defsym=__wrap_$1=$2
# Debian's libssh2 names libgpg-error, but neither uses it nor installs it.
STATIC_FLAGS = $(call divert,git_mbedtls_stream_global_init,libgit2_skip_start) \
  $(call divert,libssh2_init,libgit2_skip_start) $(call divert,git_http_auth_negotiate,libgit2_refuse) \
  -Wl,-Bstatic,--start-group \
  $(filter-out -lm -ldl -lrt -lpthread -lgssapi_krb5 -lgpg-error,$(call pkg,--static --libs,$(COMMON_PACKAGES))) \
  -Wl,--end-group,-Bdynamic $(call pkg,--libs,libcrypt) -lm

sources = $(sort $(shell find $1 -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(OUT)/obj/%.o,$(call sources,$1))

LIBRARY := $(OUT)/libcustody.a
PROGRAMS := $(addprefix $(OUT)/bin/,custody custody-hook custody-mirrord custody-fetcher)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(OUT)/tests/%,$(call sources,tests/unit))
EMBEDDED := $(sort $(wildcard schema/ledger/*/*.sql schema/crds/*.yaml docs/rules/*.md lib/web/markup/*))

.PHONY: all unit-tests test lint format demo packages clean help FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS) ## build the programs

$(OUT)/bin/custody: $(call objects,cli) $(LIBRARY)
$(OUT)/bin/custody-hook: $(call objects,hooks) $(LIBRARY)
# The packages credit the libraries that the linker's trace names.
$(OUT)/bin/custody $(OUT)/bin/custody-hook: TRACE = -Wl,--trace,--trace >$(OUT)/$(@F).trace
$(OUT)/bin/custody $(OUT)/bin/custody-hook: $(OUT)/gen/static
	@mkdir -p $(@D)
ifeq ($(STATIC),yes)
	$(LINK) $(STATIC_FLAGS) $(TRACE) 2>$(OUT)/$(@F).log || \
	  { echo "$(@F) gets shared libraries, and starts more slowly: see $(OUT)/$(@F).log"; \
	    $(LINK) $(SHARED_FLAGS) $(TRACE); }
else
	$(LINK) $(SHARED_FLAGS) $(TRACE)
endif

$(OUT)/gen/static: FORCE
	@mkdir -p $(@D)
	@echo $(STATIC) | cmp -s - $@ || echo $(STATIC) >$@

$(OUT)/bin/custody-mirrord: $(call objects,mirrord) $(LIBRARY)
$(OUT)/bin/custody-fetcher: $(call objects,fetcher) $(LIBRARY)
$(OUT)/bin/custody-mirrord $(OUT)/bin/custody-fetcher:
	@mkdir -p $(@D)
	$(LINK) $(SHARED_FLAGS)

$(OUT)/tests/%: $(OUT)/obj/tests/unit/%.o $(OUT)/libtests.a $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(SHARED_FLAGS) $(call pkg,--libs,cmocka)

$(LIBRARY): $(call objects,lib) $(OUT)/gen/embedded.o $(OUT)/gen/stamp.o
$(OUT)/libtests.a: $(call objects,tests/support)
$(LIBRARY) $(OUT)/libtests.a:
	@$(RM) $@
	@$(AR) qcs $@ $^

$(OUT)/obj/%.o: %.c | $(OUT)/gen/commands.inc $(OUT)/gen/checks.inc
	@mkdir -p $(@D)
	$(COMPILE)

$(OUT)/gen/%.o: $(OUT)/gen/%.c
	$(COMPILE)

$(OUT)/gen/stamp.c: $(call objects,lib)
	@echo "const char build_stamp[] = \"$$(cat $^ | cksum)\";" > $@

$(OUT)/gen/embedded.c: tools/embed $(EMBEDDED)
	@mkdir -p $(@D)
	@tools/embed $(EMBEDDED) > $@

# The lists of commands and checks follow the files, and are rewritten only when they change.
$(OUT)/gen/commands.inc: LISTED := cli/commands
$(OUT)/gen/checks.inc: LISTED := lib/checks/rules
$(OUT)/gen/%.inc: FORCE
	@mkdir -p $(@D)
	@for name in $(basename $(notdir $(sort $(wildcard $(LISTED)/*.c)))); do echo "X($$name)"; done > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

unit-tests: $(UNIT_TESTS)

JOBS := $(shell nproc)

packages: ## on Debian or Ubuntu, install what the build needs
	@tools/packages build

test: ## run all tests under ASan and UBSan, and part of them on the plain build too
	@tools/packages build test
	@$(MAKE) -s -j$(JOBS) FLAVOUR=release all unit-tests
	@$(MAKE) -s -j$(JOBS) FLAVOUR=sanitize all unit-tests
	@tests/run build/sanitize build

demo: packages ## play refused pushes and a safe form, in a temporary directory
	@$(MAKE) -s -j$(JOBS) all
	@contrib/demo/run $(OUT)/bin

lint: $(OUT)/gen/commands.inc $(OUT)/gen/checks.inc ## run the linters, on FILES if given
	@tools/packages build test lint
	@tools/lint $(FILES) -- $(SOURCE_FLAGS)

format: ## format all C
	@clang-format -i $$(git ls-files -co --exclude-standard '*.[ch]')

clean: ## remove build/
	$(RM) -r build

help: ## list these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 14

include $(wildcard tests/*/targets.mk contrib/*/targets.mk schema/*/targets.mk)
-include $(shell find $(OUT)/obj -name '*.d' 2>/dev/null)
