"""The .deb, built from a clone of HEAD, serves sets on a machine without the sources."""

import configparser
from pathlib import Path

import pytest

from harness.programs import ROOT, run


@pytest.fixture(scope="module")
def image(engine, tmp_path_factory):
    context = tmp_path_factory.mktemp("context")
    run("git", "clone", "--bare", "--depth=1", ROOT.as_uri(), context / "venn.git")
    engine.build(Path(__file__).with_name("deb.Dockerfile"), context, "venn-test-deb")
    return "venn-test-deb"


@pytest.fixture
def service(start):
    """Starts the server as the unit would, since these containers do not boot systemd."""
    unit = configparser.ConfigParser()
    unit.read(ROOT / "packaging/venn.service")
    unit = unit["Service"]
    user = ["setpriv", "--reuid", unit["User"], "--regid", unit["User"], "--clear-groups"]
    return start(*user, "env", "--chdir", unit["WorkingDirectory"], *unit["ExecStart"].split())


def test_serves_sets_on_loopback_only(service):
    assert service.cli("SADD", "a", 1, 2, 3) == "3"
    assert service.cli("SADD", "b", 3, 4) == "2"
    assert service.cli("SINTER", "a", "b") == "3"
    assert "refused" in service.cli("-h", service.address, "PING")


def test_ships_the_checker(service):
    assert service.cli("SAVE") == "OK"
    assert "sound snapshot" in service.execute("venn-check", "/var/lib/venn/dump.rdb").stdout


def test_may_rewrite_its_settings(service):
    assert service.cli("CONFIG", "SET", "maxclients", 77) == "OK"
    assert service.cli("CONFIG", "REWRITE") == "OK"
    assert "\nmaxclients 77\n" in service.execute("cat", "/etc/venn/venn.conf").stdout


def test_systemd_accepts_the_unit(service):
    result = service.execute("systemd-analyze", "verify", "/lib/systemd/system/venn.service")
    assert (result.returncode, result.stdout) == (0, "")


def test_removal_keeps_the_settings_and_a_purge_keeps_the_data(service):
    def exists(path):
        return service.execute("test", "-e", path).returncode == 0

    assert service.cli("SAVE") == "OK"
    assert service.execute("dpkg", "--remove", "venn").returncode == 0
    assert not exists("/usr/bin/venn-server")
    assert exists("/etc/venn/venn.conf")
    assert service.execute("dpkg", "--purge", "venn").returncode == 0
    assert not exists("/etc/venn/venn.conf")
    assert exists("/var/lib/venn/dump.rdb")
