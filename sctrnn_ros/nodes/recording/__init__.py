"""The recorder node's parts."""
