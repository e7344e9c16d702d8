"""Loads from the agents' own logs, with one module for each agent. They are read only after the developer has asked.

Nothing leaves this package but a memory file's path, a time and an agent's name. A reader of JSON Lines fits
`lines.Format`.
"""
