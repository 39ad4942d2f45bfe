from support.answered import addresses, command, soups, turns  # noqa: F401
