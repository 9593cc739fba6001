.PHONY: e2e

e2e: all ## play moves against real Flux: KUBECONFIG=FILE RECEIVER=URL [ARGS=--help]
	@CUSTODY_BIN=$(abspath $(OUT)/bin) tests/e2e/run --kubeconfig '$(KUBECONFIG)' --receiver '$(RECEIVER)' $(ARGS)
