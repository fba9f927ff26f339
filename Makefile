PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup browser debootstrap demo test test-image cost simulate lint synth bench pins generated

setup: .venv/ready

.venv/ready: pyproject.toml requirements.txt
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.txt --editable .
	touch $@

# The tests use the chromium on PATH. Root gets Debian's, with the libraries that it needs; others get Playwright's.
browser: setup
	-command -v chromium || [ $$(id -u) != 0 ] || (apt-get update -qq && apt-get install -qq --no-install-recommends chromium)
	command -v chromium || $(BIN)/playwright install --only-shell chromium

demo: setup
	$(BIN)/forgehand demo $(ARGS)

test: browser
	$(BIN)/pytest $(or $(ARGS),--numprocesses=2 --dist=loadgroup)

debootstrap:
	command -v debootstrap || (apt-get update -qq && apt-get install -qq --no-install-recommends debootstrap)

test-image: setup debootstrap
	$(BIN)/pytest tests/image/check_image.py --timeout=600 $(ARGS)

cost: setup
	COST_PAGE=docs/cost.md $(BIN)/pytest tests/deploy/test_cost.py

simulate: setup
	$(BIN)/python -m tests.simulation $(or $(ARGS),10000)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m forgehand_infra.site

synth: setup
	$(BIN)/python -m forgehand_cli.programs cdk synth --quiet --context config=docs/examples/forgehand.yml $(ARGS)

bench: browser
	$(BIN)/pytest --config-file bench/pytest.ini $(or $(ARGS),bench)

WORKFLOWS := $(basename $(notdir $(wildcard statemachines/forgehand_workflows/*.yml)))
generated: setup
	rm -rf statemachines/compiled docs/schemas && mkdir statemachines/compiled docs/schemas
	for name in $(WORKFLOWS); do $(BIN)/forgehand workflow compile $$name --shipped > statemachines/compiled/$$name.asl.json || exit; done
	for kind in workflow settings repository; do $(BIN)/forgehand workflow schema $$kind > docs/schemas/$$kind.json || exit; done

COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml --group dev --output-file requirements.txt
	$(COMPILE) --group layer --constraint requirements.txt --output-file infra/forgehand_infra/layer-requirements.txt
	$(COMPILE) --group worker --constraint requirements.txt --output-file worker/forgehand_worker/requirements.txt
