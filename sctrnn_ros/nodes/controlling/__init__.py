"""The controller node's parts: its parameters and its reports."""
