"""Five everyday uses of sets, with redis-py. Run it against an empty server."""

import os

import redis

db = redis.Redis(port=int(os.environ.get("VENN_PORT", "6379")), decode_responses=True)


def daily_visitors() -> None:
    """Counts a day's unique visitors, and forgets them after a week."""
    today = "visitors:2030-01-31"
    with db.pipeline(transaction=False) as pipe:
        pipe.sadd(today, "ann", "bob").sadd(today, "ann").expire(today, 604800).execute()
    assert db.scard(today) == 2
    assert db.ttl(today) > 0


def common_follows() -> None:
    """Caches an intersection for ten minutes."""
    db.sadd("follows:ann", "cat", "dan", "eve")
    db.sadd("follows:bob", "dan", "eve", "fay")
    with db.pipeline() as pipe:
        pipe.sinterstore("common", ["follows:ann", "follows:bob"]).expire("common", 600).execute()
    assert db.smembers("common") == {"dan", "eve"}


def lottery() -> None:
    """No ticket wins twice, and a scan visits all the others."""
    db.sadd("tickets", *(f"ticket:{n}" for n in range(1000)))
    winners = db.spop("tickets", 3)
    losers = set(db.sscan_iter("tickets", count=100))
    assert len(losers) == 997
    assert winners
    assert losers.isdisjoint(winners)


def allow(user: str) -> None:
    """Takes one of two seats. WATCH keeps racing clients from both taking the last one."""
    while True:
        with db.pipeline() as pipe:
            pipe.watch("allowed")
            if db.scard("allowed") >= 2:
                return
            pipe.multi()
            try:
                pipe.sadd("allowed", user).execute()
            except redis.WatchError:
                continue
            return


def allow_list() -> None:
    """The third user finds no seat."""
    users = ["ann", "bob", "cat"]
    for user in users:
        allow(user)
    assert [db.sismember("allowed", user) for user in users] == [True, True, False]


def month_of_visitors() -> None:
    """Merges HyperLogLog counters of 200 visitors a day, half of them back from the day before."""
    days = [f"uniques:{day}" for day in range(30)]
    with db.pipeline(transaction=False) as pipe:
        for day, key in enumerate(days):
            pipe.pfadd(key, *range(day * 100, day * 100 + 200))
        pipe.pfmerge("uniques:month", *days).execute()
    assert abs(db.pfcount("uniques:month") - 3100) < 100


if __name__ == "__main__":
    daily_visitors()
    common_follows()
    lottery()
    allow_list()
    month_of_visitors()
