"""redis-py's Lock and the `limits` package, which are built on Lua."""

import os

import limits
import redis

PORT = int(os.environ.get("VENN_PORT", "6379"))


def lock_a_report() -> None:
    db = redis.Redis(port=PORT)
    with db.lock("locks:report", timeout=10) as lock:
        assert not db.lock("locks:report").acquire(blocking=False)
        lock.extend(60)
        assert db.ttl("locks:report") > 10
    assert not db.exists("locks:report")


def limit_logins() -> None:
    storage = limits.storage.storage_from_string(f"redis://localhost:{PORT}")
    limiter = limits.strategies.FixedWindowRateLimiter(storage)
    rule = limits.parse("2/hour")
    assert [limiter.hit(rule, "ann") for _ in range(3)] == [True, True, False]
    assert limiter.hit(rule, "bob")
    storage.reset()
    assert limiter.hit(rule, "ann")


lock_a_report()
limit_logins()
