"""Django's cache (django-redis) and its ORM's cache (cacheops)."""

import os

import django
from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection

URL = f"redis://localhost:{os.environ.get('VENN_PORT', '6379')}"
settings.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "cacheops"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    CACHES={"default": {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": URL}},
    CACHEOPS_REDIS=URL,
    CACHEOPS={"auth.group": {"ops": "all", "timeout": 600}},
    DEBUG=True,  # which records the SQL queries
)
django.setup()


def cache_pages() -> None:
    cache.set_many({"page:1": {"title": "One"}, "page:2": {"title": "Two"}, "views": 1}, 600)
    assert cache.get("page:1") == {"title": "One"}
    assert cache.incr("views", 2) == 3
    with cache.lock("rebuild", timeout=10):
        assert cache.delete_pattern("page:*") == 2
    assert cache.keys("*") == ["views"]


def cache_queries() -> None:
    from django.contrib.auth.models import Group

    def count_editors() -> tuple[int, int]:
        """Returns the count, and how many SQL queries it took."""
        before = len(connection.queries)
        return len(Group.objects.filter(name="editors")), len(connection.queries) - before

    call_command("migrate", verbosity=0)
    assert count_editors() == (0, 1)
    Group.objects.create(name="readers")
    assert count_editors() == (0, 0)
    Group.objects.create(name="editors")
    assert count_editors() == (1, 1)


cache_pages()
cache_queries()
