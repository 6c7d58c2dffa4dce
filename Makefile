PYTHON ?= python3
# `make demo` installs none of these. torch, which only tests need, is several gigabytes.
EXTRAS ?= hdf5,lerobot,sweep,torch,compare,test,lint

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
READY := .venv/ready-$(or $(ROS_DISTRO),wheels)
ifdef ROS_DISTRO
  VENV_OPTIONS := --system-site-packages
  BASE := system-site,nao,vision
else
  BASE := ros,nao,vision
endif

# Inherited from another environment's Python, this mark would hide our ROS wheels' libraries.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup demo test test-webots lint drills reproduce speed pins

setup: .venv/extras-$(EXTRAS)

# Ubuntu 22.04's pip would put the sctrnn command where ROS keeps its nodes, and not in bin.
$(READY): setup.py constraints.txt
	@command -v $(PYTHON) >/dev/null || { echo "$(PYTHON) is missing. Install it: sudo apt install python3-venv python3-dev" >&2; exit 1; }
	@$(PYTHON) -m tools.check_prerequisites
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(INSTALL) 'pip>=23,<26'
	$(INSTALL) --editable '.[$(BASE)]'
	$(BIN)/python -m sctrnn_ros.build_messages
	$(BIN)/python -m tools.compile_kernel
	@touch $@

.venv/extras-$(EXTRAS): $(READY)
	$(INSTALL) --editable '.[$(BASE),$(EXTRAS)]'
	@touch $@

demo: $(READY)
	$(BIN)/sctrnn demo --out out/demo

test: setup
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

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
