import os

from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.loopback import private_domain


def test_a_simulation_shuts_every_way_out_and_then_restores_them(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.1")
    before = dict(os.environ)
    with Host() as host:
        assert host.context.get_domain_id() not in (0, int(before["ROS_DOMAIN_ID"]))
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ
    assert dict(os.environ) == before


def test_a_domain_where_a_node_runs_is_not_taken():
    with private_domain() as used:
        driver = Host(private=False)
        driver.node.get_name()
    with driver, private_domain() as chosen:
        assert chosen != used


def test_simulations_at_once_get_different_domains():
    with private_domain() as first, private_domain() as second, private_domain() as third:
        assert len({first, second, third}) == 3
