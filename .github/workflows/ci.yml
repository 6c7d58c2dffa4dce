name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DEBIAN_FRONTEND: noninteractive

jobs:
  wheels:
    name: ROS wheels, Python ${{ matrix.python }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run

  colcon:
    name: colcon, ${{ matrix.distro }}
    runs-on: ubuntu-24.04
    container: ros:${{ matrix.distro }}-ros-base
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/sctrnn_ros
      - name: Install dependencies
        run: |
          apt-get update
          # A desktop has these too. They are old enough to break Numba and scikit-learn.
          apt-get install -y python3-venv python3-pytest-cov python3-pandas python3-bottleneck python3-numexpr
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install -y --from-paths src --ignore-src --rosdistro "$ROS_DISTRO"
          /ros_entrypoint.sh make -C src/sctrnn_ros setup
          echo "$PWD/src/sctrnn_ros/.venv/bin" >> "$GITHUB_PATH"
      - name: Teach, train and reach
        run: /ros_entrypoint.sh make -C src/sctrnn_ros demo
      - name: Build
        run: /ros_entrypoint.sh python -m colcon build
      - name: Test
        run: /ros_entrypoint.sh python -m colcon test --return-code-on-test-failure --event-handlers console_direct+

  webots:
    name: Webots, headless
    runs-on: ubuntu-24.04
    container: ros:jazzy-ros-base
    timeout-minutes: 90
    env:
      USER: root
      WEBOTS_HOME: /usr/local/webots
    steps:
      - uses: actions/checkout@v4
      - name: Install Webots and dependencies
        run: |
          apt-get update
          apt-get install -y curl libsndio7.0 python3-venv xauth xvfb ros-jazzy-webots-ros2-driver
          curl -fsSL -o /tmp/webots.deb https://github.com/cyberbotics/webots/releases/download/R2025a/webots_2025a_amd64.deb
          apt-get install -y /tmp/webots.deb
          rosdep update --rosdistro jazzy
          rosdep install -y --from-paths . --rosdistro jazzy
      - name: Teach, train and reach
        run: /ros_entrypoint.sh make test-webots EXTRAS=test
