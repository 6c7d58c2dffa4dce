"""Reading what the nodes tell people on /diagnostics."""


def reports_of(node, arrays):
    """Return each entry of a node as a dictionary, with its message under "message"."""
    return [
        {pair.key: pair.value for pair in entry.values} | {"message": entry.message}
        for array in arrays
        for entry in array.status
        if entry.name == f"sctrnn: {node}"
    ]
