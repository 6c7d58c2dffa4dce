from sctrnn_ros.sim.webots_installation import missing_for_webots


def test_an_environment_with_the_ros_wheels_is_refused(tmp_path, monkeypatch):
    for name in ("bin/python3", "lib/python3.12/site-packages/ros_wheels_bootstrapper.pth"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch(mode=0o755)
    (tmp_path / "webots_ros2_driver.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert missing_for_webots(headless=False).startswith(f"{tmp_path} holds the ROS wheels")
