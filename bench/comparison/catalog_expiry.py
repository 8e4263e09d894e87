"""The rows on members that expire. The peers keep them in a sorted set."""

from .datasets import MILLION
from .model import Group, Row
from .probes.deadlines import (
    DEADLINES,
    SORTED_SET,
    Heartbeats,
    MassExpiry,
    Members,
    RoomsFootprint,
    TimedFootprint,
    TimedProbe,
)

USERS = Members("user:{}", MILLION)
IDS = Members("{}", 10 * MILLION)
RANDOM_IDS = Members("{}", 2**62)


def row(name: str, title: str, probe: type[TimedProbe], members: Members, target: float) -> Row:
    return Row(name, title, probe(SORTED_SET, members), target, extension=probe(DEADLINES, members))


# fmt: off
EXPIRY = [
    Group("deadlines", "1M members with deadlines, against a sorted set", [
        row("memory", "memory for each `user:N`", TimedFootprint, USERS, 2),
        row("memory-ids", "memory for each id from 10M", TimedFootprint, IDS, 3),
        row("memory-random-ids", "memory for each random 62-bit id", TimedFootprint, RANDOM_IDS, 3),
        row("heartbeat", "a pipelined heartbeat of a `user:N`", Heartbeats, USERS, 2),
        row("heartbeat-ids", "a pipelined heartbeat of an id", Heartbeats, IDS, 2),
        row("all-due", "another client's longest wait as all come due", MassExpiry, USERS, 10),
    ]),
    Group("rooms", "200,000 rooms of 1 to 7 `user:N` with deadlines, against sorted sets", [
        row("memory", "memory for each room", RoomsFootprint, USERS, 1.3),
    ]),
]
# fmt: on
