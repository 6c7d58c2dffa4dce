"""Who listens to a topic, and what the user may have meant by it."""

from rclpy.node import Node


def listeners(node: Node, topic: str) -> list[str]:
    """Return the full names of the other nodes that subscribe to a topic, recorders aside."""
    names = (
        f"{each.node_namespace.rstrip('/')}/{each.node_name}"
        for each in node.get_subscriptions_info_by_topic(topic)
        if not each.node_name.endswith(("recorder", "_UNKNOWN_"))
    )
    return sorted(set(names) - {node.get_fully_qualified_name()})


def topics_like(node: Node, topic: str, kind: type) -> str:
    """Return the end of a sentence that lists the other topics with this kind of message."""
    others = [
        name
        for name, kinds in node.get_topic_names_and_types()
        if name != topic and any(each.endswith(f"/{kind.__name__}") for each in kinds)
    ]
    return f"; there is {', '.join(others)}" if others else ""
