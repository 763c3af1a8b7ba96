"""How many cores this process may use."""


def usable_cores() -> int:
    """A scheduler's allocation and a container's quota count."""
    from loky import cpu_count  # a run that has nothing to do is spared its import

    return int(cpu_count())
