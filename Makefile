PYTHON ?= python3
# `make demo EXTRAS=nao` leaves out torch, several gigabytes that only the tests need.
EXTRAS ?= nao,torch,test,lint

BIN := .venv/bin
READY := .venv/ready-$(or $(ROS_DISTRO),wheels)
ifdef ROS_DISTRO
  VENV_OPTIONS := --system-site-packages
  TARGET := .[$(EXTRAS)]
else
  TARGET := .[ros,$(EXTRAS)]
endif

# Inherited from another environment's Python, this mark would hide our ROS wheels' libraries.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup demo test test-webots lint drills reproduce speed pins

setup: $(READY)-$(EXTRAS)

$(READY)-$(EXTRAS): setup.py constraints.txt
	@command -v $(PYTHON) >/dev/null || { echo "$(PYTHON) is missing. Install it: sudo apt install python3-venv python3-dev" >&2; exit 1; }
	@$(PYTHON) -m tools.check_prerequisites
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '$(TARGET)'
	$(BIN)/python -m sctrnn_ros.build_messages
	$(BIN)/python -m tools.compile_kernel
	@touch $@

demo: setup
	$(BIN)/sctrnn demo --out out/demo

test: setup
	$(BIN)/python -m pytest

test-webots: setup
	@$(BIN)/python -m sctrnn_ros.sim.webots_installation
	$(BIN)/python -m launch_testing.launch_test test/launching/launch_test_webots.py

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

drills reproduce speed: setup
	$(BIN)/python -m benchmarks.$@

# Keeps each pin that still fits setup.py. Needs uv.
pins:
	uv pip compile setup.py --all-extras --universal --python-version 3.10 --no-annotate \
	  --custom-compile-command "make pins" --quiet --output-file constraints.txt
